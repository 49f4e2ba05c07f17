//! Takes a value of an old version through its type's migrations.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use hashbrown::HashMap;

use super::codec::Codec;
use crate::component::Component;
use crate::entity::{EntityId, Resolve, with_resolver};
use crate::json::{Fault, Reader, Style, Writer, path_at};

/// `reader` holds the file's text, so after an error in the first step it has the place.
pub fn read_old(
    codec: &Codec,
    version: u32,
    reader: &mut Reader,
    references: Rc<dyn Resolve>,
    max_depth: usize,
) -> Result<Box<dyn Component>, Fault> {
    let stand_ins =
        Rc::new(StandIns { references, ids: RefCell::default(), is_last: Cell::new(false) });
    with_resolver(stand_ins.clone(), || {
        let mut json: Option<String> = None;
        for (step, from) in
            codec.descriptor.history.migrations[version as usize - 1..].iter().zip(version..)
        {
            let mut writer = Writer::new(Style::Json, max_depth);
            let stepped = match &json {
                Some(json) => step(&mut Reader::new(json, max_depth), &mut writer),
                None => step(reader, &mut writer),
            };
            stepped
                .map_err(|fault| Fault::new(format!("migrating from version {from}: {fault}")))?;
            json = Some(String::from_utf8(writer.out).expect("the writer writes UTF-8"));
            reader.blamed = 0;
        }
        stand_ins.is_last.set(true);
        let json = json.expect("an old version has a step");
        let mut last = Reader::new(&json, max_depth);
        codec.read(&mut last).map_err(|fault| {
            let field = path_at(&json.as_bytes()[..last.blamed]);
            let place = if field.is_empty() { field } else { format!(" at `{field}`") };
            Fault::new(format!("its last migration's result doesn't fit the type{place}: {fault}"))
        })
    })
}

/// A step may pass a reference on as an `EntityId`, or as the file's text. So that each is resolved
/// once, resolved ids travel between steps as stand-ins, which no file would hold.
struct StandIns {
    references: Rc<dyn Resolve>,
    /// The real ids by number, and their numbers.
    ids: RefCell<(Vec<EntityId>, HashMap<EntityId, usize>)>,
    is_last: Cell<bool>,
}

impl Resolve for StandIns {
    fn resolve(&self, reference: &str) -> Result<EntityId, String> {
        let (real_ids, numbers) = &mut *self.ids.borrow_mut();
        let known =
            EntityId::parse(reference).and_then(|id| real_ids.get(id.stand_in_number()?).copied());
        let real = known.map_or_else(|| self.references.resolve(reference), Ok)?;
        if self.is_last.get() || real == EntityId::NONE {
            return Ok(real);
        }
        Ok(EntityId::stand_in(*numbers.entry(real).or_insert_with(|| {
            real_ids.push(real);
            real_ids.len() - 1
        })))
    }
}
