//! Reads the parent links between a file's entities.

use hashbrown::{HashMap, HashSet};

use super::document::{Document, LoadResult};
use crate::entity::{EntityId, Resolve};

/// Returns each child with its parent. `ids` has the id of each entity in the file. The `bound`
/// entities are already alive, and keep their parents.
pub fn parent_links(
    document: &Document,
    ids: &[EntityId],
    bound: &[EntityId],
    references: &dyn Resolve,
) -> LoadResult<Vec<(EntityId, EntityId)>> {
    let entities = document.outline.entities.iter().enumerate();
    let children = entities.filter_map(|(index, raw)| Some((index, raw.parent?)));
    let children: Vec<_> = children.filter(|&(index, _)| !bound.contains(&ids[index])).collect();
    if children.is_empty() {
        return Ok(Vec::new());
    }
    let known: HashSet<_> = ids.iter().chain(bound).collect();
    let mut links = Vec::new();
    for &(index, token) in &children {
        let invalid = |problem: String| {
            document.invalid(token, Some(index), format!("\"parent\": {problem}"))
        };
        let parent = references
            .resolve(&document.read_string("parent", token, Some(index))?)
            .map_err(invalid)?;
        if !known.contains(&parent) {
            return Err(invalid(format!("{token} isn't in the file: correct it, or leave it out")));
        }
        links.push((ids[index], parent));
    }
    // Each search for a cycle stops at an entity that an earlier search visited, so the total time
    // is linear.
    let parents: HashMap<_, _> = links.iter().copied().collect();
    let mut visited_by = HashMap::new();
    for (search, &(index, token)) in children.iter().enumerate() {
        for id in std::iter::successors(Some(ids[index]), |id| parents.get(id).copied()) {
            match visited_by.insert(id, search) {
                Some(earlier) if earlier == search => {
                    let problem = "its parents form a cycle: remove one \"parent\"";
                    return Err(document.invalid(token, Some(index), problem));
                }
                Some(_) => break,
                None => {}
            }
        }
    }
    Ok(links)
}
