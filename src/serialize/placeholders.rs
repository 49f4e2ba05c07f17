//! Lets a value pass through JSON several times, while each entity reference is resolved only once.
//!
//! Between passes, a resolved id is written as a placeholder id that no file would contain. That
//! distinguishes it from the references that are still unresolved.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use hashbrown::HashMap;

use crate::entity::{EntityId, Resolve, with_resolver};

#[derive(Clone, Copy, PartialEq)]
pub enum Pass {
    /// The JSON was written from a live value, so its ids are already real.
    Live,
    /// The JSON comes from the file, and the value will be written again.
    Intermediate,
    /// The value is final, so it gets real ids.
    Last,
}

pub struct Placeholders {
    references: Rc<dyn Resolve>,
    /// The real id for each placeholder number, and the reverse mapping.
    ids: RefCell<(Vec<EntityId>, HashMap<EntityId, usize>)>,
    pass: Cell<Pass>,
}

impl Placeholders {
    pub fn new(references: Rc<dyn Resolve>) -> Rc<Self> {
        Rc::new(Self { references, ids: RefCell::default(), pass: Cell::new(Pass::Last) })
    }

    pub fn read<R>(self: &Rc<Self>, pass: Pass, read: impl FnOnce() -> R) -> R {
        self.pass.set(pass);
        with_resolver(self.clone(), read)
    }
}

impl Resolve for Placeholders {
    fn resolve(&self, reference: &str) -> Result<EntityId, String> {
        let (real_ids, numbers) = &mut *self.ids.borrow_mut();
        let known = EntityId::parse(reference).and_then(|id| match self.pass.get() {
            Pass::Live => Some(id),
            _ => real_ids.get(id.placeholder_number()?).copied(),
        });
        let real = known.map_or_else(|| self.references.resolve(reference), Ok)?;
        if self.pass.get() == Pass::Last || real == EntityId::NONE {
            return Ok(real);
        }
        Ok(EntityId::placeholder(*numbers.entry(real).or_insert_with(|| {
            real_ids.push(real);
            real_ids.len() - 1
        })))
    }
}
