//! Writes a level so that its file changes only where it was edited.
//!
//! A [`Baseline`] holds the file as it was opened, and a save of the world that it gave. To write the level,
//! `patch` applies the differences between that save and a new one to the file's text. The result is then
//! loaded into a snapshot, and `check` compares that with the level. Wherever they differ, larger parts are
//! replaced. If even that fails, the file can only be written anew, which the user must agree to.
//!
//! # Invariants
//!
//! - A patched file has been loaded, and gave the edited level.
//! - Every patch starts from the file as it was opened, so undoing an edit brings back its bytes.
//! - A level names only the resources that it had, and those that were edited. Otherwise it would fix the
//!   game's current gravity, for example.

mod check;
mod header;
mod labels;
pub mod missing;
mod patch;
mod pins;
mod save;

use std::collections::BTreeSet;

use labels::Texts;
use patch::{Grains, Patch};
pub use pins::{Path, Pins};
pub use save::{LEVELS, Save, SavedEntity};
use venus_ecs::prelude::*;

use crate::text::json;

/// The entities of a file in its order, with their names.
pub type Order = Vec<(EntityId, Option<String>)>;

#[derive(Default)]
pub struct Baseline {
    /// The file's text, which is empty for a level that has never been saved.
    text: String,
    save: String,
    order: Order,
    pins: Pins,
    missing_prefabs: BTreeSet<String>,
}

pub struct Rendered {
    pub text: String,
    pub order: Order,
    /// The baseline for later saves, if the text was written anew.
    pub new_baseline: Option<Baseline>,
}

impl Baseline {
    /// `save` is of the world that `text` gave.
    pub fn new(text: String, save: String, missing_prefabs: BTreeSet<String>) -> Result<Self> {
        let (parsed, blanked) = (Save::parse(&save)?, json::blank(&text));
        let order = parsed.in_order_of(&blanked).unwrap_or_default();
        let pins = Pins::in_file(&blanked, order.iter().map(|(id, _)| *id), &parsed);
        Ok(Self { text, save, order, pins, missing_prefabs })
    }

    pub fn pins(&self) -> &Pins {
        &self.pins
    }

    pub fn order(&self) -> &Order {
        &self.order
    }

    pub fn has_text(&self) -> bool {
        !self.text.is_empty()
    }

    /// Returns the file's new text, given a snapshot of the edited level.
    pub fn render(&self, mut snapshot: Snapshot) -> Result<Rendered> {
        let save = snapshot.serialize()?;
        let mut world = Engine::new();
        world.restore(&snapshot);
        let pins = Pins::of_world(&world);
        if self.has_text() && save == self.save && pins == self.pins {
            return Ok(Rendered {
                text: self.text.clone(),
                order: self.order.clone(),
                new_baseline: None,
            });
        }
        let new = Save::parse(&save)?;
        let opened = Save::parse(if self.save.is_empty() { "{}" } else { &self.save })?;
        if self.has_text()
            && let Some(patched) = self.patch(&opened, &new, &pins, &mut snapshot)?
        {
            return Ok(patched);
        }
        if let Some(name) =
            new.entities.iter().find_map(|entity| missing::prefab_in(entity.components.get()))
        {
            bail!(
                "the file would have to be written anew, which would lose an instance of the missing prefab {name:?}: define that prefab, or delete the instance"
            );
        }
        let text = header::write_anew(&new, &opened, &json::blank(&self.text), &pins);
        let baseline = Self::new(text.clone(), save.clone(), BTreeSet::new())?;
        // The engine's save knows nothing of pins.
        let patched = if pins.has_values_of(&baseline.pins) {
            None
        } else {
            baseline.patch(&new, &new, &pins, &mut snapshot)?
        };
        let text = patched.map_or(text, |patched| patched.text);
        Ok(Rendered { text, order: baseline.order.clone(), new_baseline: Some(baseline) })
    }

    fn patch(
        &self,
        opened: &Save,
        new: &Save,
        pins: &Pins,
        snapshot: &mut Snapshot,
    ) -> Result<Option<Rendered>> {
        let mut load = |text: &str| {
            snapshot.deserialize(&missing::mark(text, &self.missing_prefabs))?;
            snapshot.serialize()
        };
        // With other prefabs, the same file means other entities.
        let reopened = opened.has_other_prefabs(new).then(|| load(&self.text).ok()).flatten();
        let reopened = reopened.as_deref().map(Save::parse).transpose()?;
        let blanked = json::blank(&self.text);
        let old = reopened.as_ref().unwrap_or(opened);
        let (mut grains, mut texts) = (Grains::default(), Texts::new());
        loop {
            let (file, known_texts) = ((self.text.as_str(), blanked.as_str()), texts.len());
            let Some(patch) = Patch::new(
                file,
                &self.order,
                [old, opened, new],
                [&self.pins, pins],
                texts.clone(),
            ) else {
                return Ok(None);
            };
            let written = patch.write(&grains);
            let wrong = match load(&written.text) {
                Ok(loaded) => {
                    match check::differences(&patch, &written, &Save::parse(&loaded)?, &mut texts) {
                        Some(wrong) if wrong.is_empty() => {
                            return Ok(Some(Rendered {
                                text: written.text,
                                order: written.order,
                                new_baseline: None,
                            }));
                        }
                        Some(wrong) => wrong,
                        None => return Ok(None),
                    }
                }
                Err(error) => check::suspects(written.changed, &error),
            };
            if texts.len() == known_texts && !grains.coarsen(wrong) {
                return Ok(None);
            }
        }
    }
}
