//! Resolves the entity references in a file's values.

use std::cell::{Cell, RefCell};

use hashbrown::HashMap;

use super::document::{Document, Loaded};
use super::ids::{Header, duplicate_id_error};
use crate::entity::{EntityId, Resolve};
use crate::error::nearest;

#[derive(Clone, Copy)]
pub enum Purpose<'a> {
    Load,
    /// Holds the world's count of dangling ids, which never name a live entity, and the names that
    /// are bound to live entities.
    Scene(u32, &'a [(String, EntityId)]),
}

pub struct References {
    /// The value is `None` if several entities have the name.
    by_name: HashMap<Box<str>, Option<EntityId>>,
    has_saved_ids: bool,
    is_scene: bool,
    /// This is `None` if saved ids are kept unchanged.
    remapped: Option<RefCell<Remapped>>,
    /// Limits spelling suggestions. An untagged enum may try every string in the file as a name,
    /// and each suggestion compares all names.
    hints_left: Cell<u32>,
}

struct Remapped {
    ids: HashMap<EntityId, EntityId>,
    dangling: u32,
}

impl References {
    /// `ids` has the id for each of the `headers`.
    pub fn new(
        document: &Document,
        headers: &[Header],
        ids: &[EntityId],
        purpose: Purpose,
    ) -> Loaded<Self> {
        let has_saved_ids = document.outline.ids.is_some();
        let (dangling, bound) = match purpose {
            Purpose::Load => ((!has_saved_ids).then_some(0), &[][..]),
            Purpose::Scene(dangling, bound) => (Some(dangling), bound),
        };
        let mut by_name = HashMap::<Box<str>, _>::new();
        let (mut labels, mut saved) = (HashMap::new(), HashMap::new());
        for (index, (header, &id)) in headers.iter().zip(ids).enumerate() {
            if let Some(name) = header.name.as_deref() {
                by_name
                    .entry(name.into())
                    .and_modify(|existing| *existing = None)
                    .or_insert(Some(id));
            }
            let is_repeated = match (&header.label, header.saved_id) {
                (Some(label), _) => labels.insert(Box::from(&**label), Some(id)).is_some(),
                (_, Some(saved_id)) if dangling.is_some() => saved.insert(saved_id, id).is_some(),
                _ => false,
            };
            if is_repeated {
                return Err(duplicate_id_error(document, index));
            }
        }
        by_name.extend(labels);
        by_name.extend(bound.iter().map(|(name, id)| (name.as_str().into(), Some(*id))));
        let remapped = dangling.map(|dangling| RefCell::new(Remapped { ids: saved, dangling }));
        let is_scene = matches!(purpose, Purpose::Scene(..));
        Ok(Self { by_name, has_saved_ids, is_scene, remapped, hints_left: Cell::new(32) })
    }

    /// Returns the new count of dangling ids, if ids are remapped.
    pub fn dangling(&self) -> Option<u32> {
        self.remapped.as_ref().map(|remapped| remapped.borrow().dangling)
    }

    /// Returns whether `text` may be a reference that would name a different entity if it were
    /// saved again unchanged.
    pub fn would_change(&self, text: &str) -> bool {
        // The string is split at quotes, because a map's key may contain JSON.
        let is_id = |part: &str| EntityId::parse(part).is_some_and(|id| id != EntityId::NONE);
        self.remapped.is_some()
            && text
                .split('"')
                .any(|part| is_id(part) || (self.is_scene && self.by_name.contains_key(part)))
    }

    fn remap(&self, saved: EntityId) -> EntityId {
        let Some(remapped) = self.remapped.as_ref().filter(|_| saved != EntityId::NONE) else {
            return saved;
        };
        let Remapped { ids, dangling } = &mut *remapped.borrow_mut();
        *ids.entry(saved).or_insert_with(|| {
            *dangling = dangling.saturating_add(1);
            EntityId::dangling(*dangling)
        })
    }

    fn unknown_name_message(&self, name: &str) -> String {
        let may_hint = self.hints_left.replace(self.hints_left.get().saturating_sub(1)) > 0;
        match may_hint.then(|| nearest(name, self.by_name.keys().map(|name| &**name))).flatten() {
            Some(nearest) => format!("no entity is named {name:?}: did you mean {nearest:?}?"),
            None if self.is_scene => {
                format!("no entity is named {name:?}: give one that \"id\", or `bind` it")
            }
            None => format!("no entity is named {name:?}: give one that \"id\""),
        }
    }
}

impl Resolve for References {
    fn resolve(&self, reference: &str) -> Result<EntityId, String> {
        let saved = EntityId::parse(reference);
        if let Some(saved) = saved.filter(|_| self.has_saved_ids) {
            return Ok(self.remap(saved));
        }
        match (self.by_name.get(reference), saved) {
            (Some(Some(id)), _) => Ok(*id),
            (Some(None), _) => {
                Err(format!("several entities are named {reference:?}: refer to one by its id"))
            }
            (None, Some(saved)) if saved.is_dangling() => Ok(self.remap(saved)),
            (None, _) => Err(self.unknown_name_message(reference)),
        }
    }
}
