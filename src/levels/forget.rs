//! Forgets what the player changed in a level.

use std::sync::Arc;

use crate::entity::EntityId;
use crate::error::Error;
use crate::json::{RawJson, plain_json};
use crate::serialize::read_records;
use crate::world::{Catalog, EntityRecord, LeftLevel, Levels, Whereabouts};

/// References into the level keep working, and an entity that was carried out of it is not duplicated.
/// Returns the reserved ids of the entities that are lost, for the caller to free.
pub fn forget(levels: &mut Levels, name: &str, catalog: &Catalog) -> Result<Vec<EntityId>, Error> {
    if let Some(index) = levels.present.iter().position(|level| level.name == name) {
        Arc::make_mut(&mut Arc::make_mut(&mut levels.present)[index]).forgotten = true;
    }
    let Some(level) = levels.left.get(name) else { return Ok(Vec::new()) };
    let (reserved, mut released) = (Arc::make_mut(&mut levels.reserved), Vec::new());
    let mut new = LeftLevel { id: level.id.clone(), forgotten: true, ..LeftLevel::default() };
    let records = read_records(level, catalog)?.into_iter().filter_map(|record| {
        let (id, in_file) = (record.entity?, record.in_file);
        let is = match record.is {
            _ if in_file.is_none() => {
                released.extend(reserved.take(&id));
                return None;
            }
            Whereabouts::Away | Whereabouts::AwayUntilGone => {
                new.refers_to.insert(id);
                Whereabouts::AwayUntilGone
            }
            _ => reserved.contains(&id).then_some(Whereabouts::Here)?,
        };
        Some(EntityRecord { in_file, is, entity: Some(id), ..EntityRecord::default() })
    });
    let records: Vec<_> = records.collect();
    let left = Arc::make_mut(&mut levels.left);
    if records.is_empty() {
        left.remove(name);
    } else {
        new.entities = RawJson(plain_json(&records).into());
        left.insert(name.to_owned(), new.into());
    }
    Ok(released)
}
