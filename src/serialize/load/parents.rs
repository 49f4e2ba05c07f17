//! Reads which of a file's entities is whose child.

use hashbrown::{HashMap, HashSet};

use super::document::{Document, Loaded};
use crate::entity::{EntityId, Resolve};

/// Each child with its parent. `ids` go with the file's entities; `bound` ones are already alive,
/// and keep the parents that they have.
pub fn links(
    document: &Document,
    ids: &[EntityId],
    bound: &[EntityId],
    references: &dyn Resolve,
) -> Loaded<Vec<(EntityId, EntityId)>> {
    let entities = document.outline.entities.iter().enumerate();
    let children = entities.filter_map(|(index, raw)| Some((index, raw.parent?)));
    let children: Vec<_> = children.filter(|&(index, _)| !bound.contains(&ids[index])).collect();
    if children.is_empty() {
        return Ok(Vec::new());
    }
    let known: HashSet<_> = ids.iter().chain(bound).collect();
    let mut links = Vec::new();
    for &(index, token) in &children {
        let refuse = |problem: String| {
            document.invalid(token, Some(index), format!("\"parent\": {problem}"))
        };
        let parent =
            references.resolve(&document.text_of("parent", token, Some(index))?).map_err(refuse)?;
        if !known.contains(&parent) {
            return Err(refuse(format!("{token} isn't in the file: correct it, or leave it out")));
        }
        links.push((ids[index], parent));
    }
    // Each walk upwards ends where an earlier one has been, so all together take linear time.
    let parents: HashMap<_, _> = links.iter().copied().collect();
    let mut walk_of = HashMap::new();
    for (walk, &(index, token)) in children.iter().enumerate() {
        for id in std::iter::successors(Some(ids[index]), |id| parents.get(id).copied()) {
            match walk_of.insert(id, walk) {
                Some(earlier) if earlier == walk => {
                    let problem = "its parents lead round in a circle: remove one \"parent\"";
                    return Err(document.invalid(token, Some(index), problem));
                }
                Some(_) => break,
                None => {}
            }
        }
    }
    Ok(links)
}
