//! Resolves the ids and names in a value that was given as JSON.

use std::cell::RefCell;
use std::rc::Rc;

use crate::commands::Queue;
use crate::component::Component;
use crate::engine::Engine;
use crate::entity::{Allocator, EntityId, Resolve, with_resolver};
use crate::error::Error;
use crate::query::{Entities, Group};
use crate::serialize::{bad_value, check_syntax, codec_of, from_json, live_references};
use crate::world::{Catalog, IssuedIds, Structure};

/// The world that a value's references refer to.
#[derive(Clone, Copy)]
pub struct Context<'w> {
    structure: &'w Structure,
    pub catalog: &'w Catalog,
    /// `Entities` and `Group` have none, since the `Tick` beside them borrows it.
    allocator: Option<&'w Allocator>,
}

impl Context<'_> {
    /// Reads a whole component.
    pub fn parse(self, name: &str, json: &str) -> Result<Box<dyn Component>, Error> {
        let codec = codec_of(self.catalog, name)?;
        check_syntax(name, json)?;
        self.resolving(
            name,
            |_| true,
            |references| with_resolver(references, || from_json(&codec, json)),
        )
    }

    /// Calls `read` with a resolver. Fails if that meets an id which `is_given` by the caller, and which
    /// a later spawn could bring to life.
    pub fn resolving<T>(
        self,
        path: &str,
        is_given: impl Fn(EntityId) -> bool,
        read: impl FnOnce(Rc<dyn Resolve>) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let references =
            Rc::new(Noting { inner: live_references(self.structure), ids: RefCell::default() });
        let value = read(references.clone())?;
        let mut dead = references.ids.take();
        dead.retain(|&id| !id.is_dangling() && self.structure.locate(id).is_none() && is_given(id));
        if let Some(allocator) = self.allocator.filter(|_| !dead.is_empty()) {
            let issued =
                IssuedIds::new(allocator, self.structure.ids(&self.structure.tables.order));
            if let Some(id) = dead.into_iter().find(|&id| !issued.contains(id)) {
                let reason = format!(
                    "no entity has had the id {id}: give an entity's id or name, or \"0v0\" for none"
                );
                return Err(bad_value(path, reason));
            }
        }
        Ok(value)
    }
}

struct Noting {
    inner: Rc<dyn Resolve>,
    ids: RefCell<Vec<EntityId>>,
}

impl Resolve for Noting {
    fn resolve(&self, reference: &str) -> Result<EntityId, String> {
        self.inner.resolve(reference).inspect(|&id| self.ids.borrow_mut().push(id))
    }
}

impl Engine {
    pub(super) fn context(&self) -> Context<'_> {
        let allocator = Some(&self.world.storage.allocator);
        Context { structure: self.structure(), catalog: self.catalog(), allocator }
    }
}

impl Queue<'_> {
    pub(super) fn context(&self) -> Context<'_> {
        Context {
            structure: self.structure,
            catalog: self.catalog,
            allocator: Some(self.allocator),
        }
    }
}

impl Entities<'_> {
    pub(super) fn context(&self) -> Context<'_> {
        Context { structure: self.structure, catalog: self.catalog, allocator: None }
    }
}

impl Group<'_> {
    pub(super) fn context(&self) -> Context<'_> {
        self.entities.context()
    }
}
