//! Resolves the entity references in a file's values.

use std::cell::{Cell, RefCell};

use hashbrown::HashMap;

use super::SceneOptions;
use super::document::{Document, LoadResult};
use super::ids::{EntityHeader, duplicate_id_error};
use crate::entity::{EntityId, Resolve};
use crate::error::nearest;
use crate::world::IssuedIds;

pub enum Purpose<'a> {
    /// Holds which of the file's ids stay as they are, and the file's count of dangling ids.
    Load(Kept, u32),
    /// Holds the world's count of dangling ids, and the options, which bind names to live entities.
    Scene(u32, &'a SceneOptions),
}

/// The ids that a load keeps. Any other follows its entity, or else becomes a dangling id, which
/// never names a live entity.
pub enum Kept {
    None,
    Issued(IssuedIds),
    All,
    /// All ids are kept and listed here, to be checked once the entities are known.
    Listed(RefCell<Vec<EntityId>>),
}

pub struct References {
    /// The value is `None` if several entities have the name.
    by_name: HashMap<Box<str>, Option<EntityId>>,
    /// The bound names that nothing has referred to yet.
    unused_names: RefCell<Vec<String>>,
    has_saved_ids: bool,
    is_scene: bool,
    binds_all_names: bool,
    pub kept: Kept,
    remapped: RefCell<Remapped>,
    /// How many names couldn't be resolved. An untagged enum may try every string as a name.
    pub failures: Cell<u32>,
}

struct Remapped {
    ids: HashMap<EntityId, EntityId>,
    dangling: u32,
}

/// Each spelling suggestion compares all names.
const MAX_SUGGESTIONS: u32 = 32;

impl References {
    /// `ids` has the id for each of the `headers`.
    pub fn new(
        document: &Document,
        headers: &[EntityHeader],
        ids: &[EntityId],
        purpose: Purpose,
    ) -> LoadResult<Self> {
        let has_saved_ids = document.outline.ids.is_some();
        let is_scene = matches!(purpose, Purpose::Scene(..));
        let binds_all_names =
            matches!(purpose, Purpose::Scene(_, options) if options.binds_all_names);
        let (kept, dangling, bound) = match purpose {
            Purpose::Load(kept, dangling) => (kept, dangling, &[][..]),
            Purpose::Scene(dangling, options) => (Kept::None, dangling, &options.bound[..]),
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
                (_, Some(saved_id)) if is_scene => saved.insert(saved_id, id).is_some(),
                _ => false,
            };
            if is_repeated {
                return Err(duplicate_id_error(document, index));
            }
        }
        by_name.extend(labels);
        by_name.extend(bound.iter().map(|(name, id)| (name.as_str().into(), Some(*id))));
        Ok(Self {
            by_name,
            unused_names: RefCell::new(bound.iter().map(|(name, _)| name.clone()).collect()),
            has_saved_ids,
            is_scene,
            binds_all_names,
            kept,
            remapped: RefCell::new(Remapped { ids: saved, dangling }),
            failures: Cell::new(0),
        })
    }

    /// Returns the new count of dangling ids.
    pub fn dangling(&self) -> u32 {
        self.remapped.borrow().dangling
    }

    /// Returns whether any value has referred to this bound name.
    pub fn has_used(&self, name: &str) -> bool {
        !self.unused_names.borrow().iter().any(|unused| unused == name)
    }

    /// Returns whether `text` may be a reference that would name a different entity if it were
    /// saved again unchanged.
    pub fn would_change(&self, text: &str) -> bool {
        // The string is split at quotes, because a map's key may contain JSON.
        let is_id = |part: &str| EntityId::parse(part).is_some_and(|id| id != EntityId::NONE);
        matches!(self.kept, Kept::None)
            && text
                .split('"')
                .any(|part| is_id(part) || (self.is_scene && self.by_name.contains_key(part)))
    }

    fn remap(&self, saved: EntityId) -> EntityId {
        let is_kept = match &self.kept {
            Kept::None => saved == EntityId::NONE,
            Kept::Issued(issued) => issued.contains(saved),
            Kept::All => true,
            Kept::Listed(list) => {
                list.borrow_mut().push(saved);
                true
            }
        };
        if is_kept {
            return saved;
        }
        let Remapped { ids, dangling } = &mut *self.remapped.borrow_mut();
        *ids.entry(saved).or_insert_with(|| {
            *dangling = dangling.saturating_add(1);
            EntityId::dangling(*dangling)
        })
    }

    fn unknown_name_message(&self, name: &str) -> String {
        let may_hint =
            self.failures.replace(self.failures.get().saturating_add(1)) < MAX_SUGGESTIONS;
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
            (Some(Some(id)), _) => {
                self.unused_names.borrow_mut().retain(|name| name != reference);
                Ok(*id)
            }
            (Some(None), _) => {
                Err(format!("several entities are named {reference:?}: refer to one by its id"))
            }
            (None, Some(saved)) if saved.is_dangling() => Ok(self.remap(saved)),
            (None, _) if self.binds_all_names => Ok(EntityId::NONE),
            (None, _) => Err(self.unknown_name_message(reference)),
        }
    }
}
