//! Lets a value go through JSON several times, while each of its references is resolved once.
//!
//! Resolved ids travel as stand-ins, which no file would hold, beside references that are still text.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use hashbrown::HashMap;

use crate::entity::{EntityId, Resolve, with_resolver};

#[derive(Clone, Copy, PartialEq)]
pub enum Pass {
    /// The text is a live value's, so its ids are real already.
    Live,
    /// The text is the file's, and the value will be written again.
    Between,
    Last,
}

pub struct Placeholders {
    references: Rc<dyn Resolve>,
    /// The real ids by number, and their numbers.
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
