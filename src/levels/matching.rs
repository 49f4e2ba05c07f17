//! Pairs the records of a level that was left with the entities of its file, which may have been patched.

use hashbrown::HashMap;

use crate::entity::EntityId;
use crate::serialize::FileEntity;
use crate::world::{EntityKey, EntityRecord};

type Rule<'a> = &'a dyn Fn(&EntityKey) -> Option<usize>;

/// Returns the index in `file` of each record's entity. No two records get the same.
///
/// A file that is written anew from a world numbers its entities anew. So unless the ids are known to be
/// stable, an entity's name and its text count for more.
pub fn match_records(
    records: &[EntityRecord],
    file: &[FileEntity],
    has_stable_ids: bool,
) -> Vec<Option<usize>> {
    let mut matches = vec![None; records.len()];
    if records.is_empty() {
        return matches;
    }
    let (mut names, mut ids, mut texts) = (HashMap::new(), HashMap::new(), HashMap::new());
    let mut unique_hashes = HashMap::new();
    for (index, FileEntity { key, hash, .. }) in file.iter().enumerate() {
        names.extend(key.name.as_deref().map(|name| (name, index)));
        ids.extend(key.id.as_deref().map(|id| (id, index)));
        texts.extend(key.text.map(|text| (text, index)));
        unique_hashes.entry(*hash).and_modify(|only| *only = None).or_insert(Some(index));
    }
    let by_id = |key: &EntityKey| ids.get(key.id.as_deref()?).copied();
    // Where an editor makes up the ids, it may make up names too, and give them to new entities.
    let has_made_up_id = |key: &EntityKey| {
        has_stable_ids && key.id.as_deref().is_some_and(|id| EntityId::parse(id).is_none())
    };
    let rules: [Rule; 8] = [
        &|key| by_id(key).filter(|_| has_stable_ids),
        &|key| names.get(key.name.as_deref()?).copied().filter(|_| !has_made_up_id(key)),
        &|key| by_id(key).filter(|&index| key.text.is_some_and(|text| text.0 == file[index].hash)),
        &|key| texts.get(&key.text?).copied(),
        &by_id,
        // An `"id"` that is a name counts as one only while no other entity has that name.
        &|key| ids.get(key.name.as_deref()?).copied(),
        &|key| names.get(key.id.as_deref()?).copied(),
        // The patch has given the entity an id or a name, and left the rest of it alone.
        &|key| *unique_hashes.get(&key.text?.0)?,
    ];
    let mut is_taken = vec![false; file.len()];
    for rule in rules {
        for (record, found) in records.iter().zip(&mut matches).filter(|(_, found)| found.is_none())
        {
            let index = record.in_file.as_ref().and_then(rule);
            *found = index.filter(|&index| !std::mem::replace(&mut is_taken[index], true));
        }
    }
    matches
}
