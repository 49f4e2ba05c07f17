//! Merges remembered changes into the values of a level's definition.

use std::sync::Arc;

use super::conflict::Misfit;
use super::positions::{ZERO, shift};
use super::saved_types::SavedTypes;
use crate::component::{Component, Saving};
use crate::error::Error;
use crate::json::{Style, Trust, Writer, merge_three_way};
use crate::serialize::{ReadChange, StoredValues, bad_value, from_json, path_and_reason, to_json};
use crate::world::{Changes, ValueChange, ValueTexts};

type Values = Vec<Box<dyn Component>>;

pub struct Applier<'a> {
    pub stored: StoredValues<'a>,
    pub types: SavedTypes<'a>,
}

/// What becomes of the positions in one entity's changes.
#[derive(Clone, Copy)]
pub enum Positions {
    /// The level's offset has changed. The old value and the player's each move by this much.
    Shifted { was: [f32; 2], now: [f32; 2] },
    /// They are relative to a parent that the entity no longer has.
    Meaningless,
}

impl Positions {
    pub const UNCHANGED: Self = Self::Shifted { was: ZERO, now: ZERO };
}

impl Applier<'_> {
    /// `defined` has the JSON of `values`, or is `None` for an entity that is not in the definition.
    pub fn apply(
        &mut self,
        changes: &Changes,
        values: &mut Values,
        defined: Option<&ValueTexts>,
        positions: Positions,
        misfits: &mut Vec<Misfit>,
    ) {
        for (name, change) in changes {
            match self.apply_one(name, change, values, defined, positions) {
                Ok(found) => misfits.extend(found),
                Err(error) => misfits.push(path_and_reason(error)),
            }
        }
    }

    fn apply_one(
        &mut self,
        name: &str,
        change: &ValueChange,
        values: &mut Values,
        defined: Option<&ValueTexts>,
        positions: Positions,
    ) -> Result<Vec<Misfit>, Error> {
        let Some(current_name) = self.stored.current_name(name)? else { return Ok(Vec::new()) };
        let defined_json = defined.and_then(|texts| texts.get(current_name)).map(|json| &*json.0);
        // A stripped or shifted value isn't the whole truth, even if it equals the defined one.
        let is_plain = matches!(positions, Positions::Shifted { was: ZERO, now: ZERO })
            && values
                .iter()
                .all(|value| value.__merge_fns().is_none() || value.name() != current_name);
        let read = self.stored.read_change(name, change, defined_json.filter(|_| is_plain))?;
        let Some(ReadChange { mut was, mut now, trust }) = read else { return Ok(Vec::new()) };
        let saved = self.types.of_entity(&*now, defined.is_some())?;
        let Some(saved) = saved else { return Ok(Vec::new()) };
        let misfit = |field: &str, reason: &str| {
            (format!("{current_name}.{field}").trim_end_matches('.').to_owned(), reason.to_owned())
        };
        match positions {
            Positions::Shifted { was: old_by, now: by } => {
                shift(&mut *now, by);
                if let Some(was) = &mut was {
                    shift(&mut **was, old_by);
                }
            }
            Positions::Meaningless if now.__position().is_some() => {
                return Ok(vec![misfit(
                    "",
                    "it is relative to a parent that the entity no longer has",
                )]);
            }
            Positions::Meaningless => {}
        }

        // An unknown type's descriptor also depends on the file that it came from.
        let is_unknown = matches!(saved.codec.descriptor.saving, Saving::Unknown(..));
        let slot = values.iter_mut().find(|value| {
            value.__value_id() == now.__value_id() || (is_unknown && value.name() == current_name)
        });
        let (slot, was, defined_json) = match (slot, was, defined_json) {
            (Some(slot), Some(was), Some(json)) => (slot, was, json),
            (Some(slot), None, _) => {
                *slot = now;
                return Ok(Vec::new());
            }
            (None, None, _) => {
                values.push(now);
                return Ok(Vec::new());
            }
            (_, Some(_), _) => return Ok(vec![misfit("", "the definition no longer has it")]),
        };
        if let Some(merge) = slot.__merge_fns() {
            let reasons = (merge.merge)(&mut **slot, &*was, &*now);
            return Ok(reasons.iter().map(|reason| misfit("", reason)).collect());
        }
        let mut writer = Writer::new(Style::Json, saved.codec.max_depth);
        writer.tag_keys = Some(Vec::new());
        saved.codec.write(&*was, &mut writer).map_err(|error| bad_value(current_name, error))?;
        let (was_json, now_json) = (writer.as_str(), to_json(&saved.codec, &*now)?);
        if trust == Trust::Whole && was_json == defined_json {
            *slot = now;
            return Ok(Vec::new());
        }
        if is_unknown {
            return Ok(vec![misfit(
                "",
                "its type is unknown, so it can't be merged: register the type",
            )]);
        }
        let tag_keys = writer.tag_keys.as_deref().unwrap_or_default();
        let (merged, fields) =
            merge_three_way([was_json, &now_json, defined_json], trust, tag_keys);
        match from_json(&saved.codec, &merged) {
            Ok(value) => *slot = value,
            Err(error) => {
                let reason = format!("together with the patch it makes no valid value: {error}");
                return Ok(vec![misfit("", &reason)]);
            }
        }
        Ok(fields
            .iter()
            .map(|field| misfit(field, "the patch has removed or replaced it"))
            .collect())
    }

    /// Removes the components that the entity had lost.
    pub fn remove(&mut self, names: &[Arc<str>], values: &mut Values) -> Result<(), Error> {
        for name in names {
            let name = self.stored.current_name(name)?;
            let is_fixed = |value: &dyn Component| {
                self.types.catalog.unremembered_types.contains(&value.__value_id())
            };
            values.retain(|value| Some(value.name()) != name || is_fixed(&**value));
        }
        Ok(())
    }
}
