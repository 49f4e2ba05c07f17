//! Flat templates: declared components, given by their fields alone.

use std::collections::BTreeMap;

use super::numbers::find_field;
use crate::access::EntityRef;
use crate::component::{Component, Record};
use crate::error::Error;
use crate::json::{Reader, path_at};
use crate::serialize::{bad_value, check_syntax};
use crate::storage::Catalog;

/// The components that own the template's fields. Their other fields are as `entity` has them, or 0.
pub fn records(
    catalog: &Catalog,
    template: &str,
    entity: Option<EntityRef>,
) -> Result<impl Iterator<Item = Box<dyn Component>> + use<>, Error> {
    check_syntax("template", template)?;
    let mut reader = Reader::new(template, 2);
    let fields: BTreeMap<String, f64> = reader.read().map_err(|fault| {
        bad_value(&format!("template.{}", path_at(&template.as_bytes()[..reader.blamed])), fault)
    })?;
    let mut records = BTreeMap::new();
    for (name, value) in fields {
        let (descriptor, index) = find_field(catalog, &name)?;
        let held = || {
            let held = entity?.components().find(|held| held.__value_id() == descriptor.id)?;
            held.downcast_ref::<Record>().cloned()
        };
        let record = records
            .entry(descriptor.name())
            .or_insert_with(|| held().unwrap_or_else(|| Record::zeros(*descriptor)));
        record.values[index] = value;
    }
    Ok(records.into_values().map(|record| Box::new(record) as _))
}
