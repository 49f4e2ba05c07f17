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
mod save;

use std::collections::{BTreeSet, HashMap};

use labels::Texts;
use patch::{Grains, Patch};
pub use save::{LEVELS, Save};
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
        let order = Save::parse(&save)?.in_order_of(&json::blank(&text)).unwrap_or_default();
        Ok(Self { text, save, order, missing_prefabs })
    }

    pub fn order(&self) -> &Order {
        &self.order
    }

    pub fn has_text(&self) -> bool {
        !self.text.is_empty()
    }

    /// Returns the entities as they were typed, without comments.
    pub fn typed_entities(&self) -> HashMap<EntityId, String> {
        let blanked = json::blank(&self.text);
        let entities = json::items(json::get(&blanked, "entities").unwrap_or_default());
        self.order
            .iter()
            .zip(entities)
            .map(|((id, _), item)| (*id, item.value.to_owned()))
            .collect()
    }

    /// Returns the file's new text, given a snapshot of the edited level, and the file as it was last saved.
    pub fn render(&self, mut snapshot: Snapshot, last_saved: &str) -> Result<Rendered> {
        let save = snapshot.serialize()?;
        // A resource that has been saved stays in the file, even if it is back at the game's value.
        let mut added = resource_names(last_saved);
        if !added.is_empty() {
            added = &added - &resource_names(&self.text);
        }
        if self.has_text() && save == self.save && added.is_empty() {
            return Ok(Rendered {
                text: self.text.clone(),
                order: self.order.clone(),
                new_baseline: None,
            });
        }
        let new = Save::parse(&save)?;
        let mut opened = Save::parse(if self.save.is_empty() { "{}" } else { &self.save })?;
        opened.resources.retain(|name, _| !added.contains(name));
        if self.has_text()
            && let Some(patched) = self.patch(&opened, &new, &mut snapshot)?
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
        let text = header::write_anew(&new, &opened, &json::blank(&self.text));
        let baseline = Self::new(text.clone(), save.clone(), BTreeSet::new())?;
        Ok(Rendered { text, order: baseline.order.clone(), new_baseline: Some(baseline) })
    }

    fn patch(
        &self,
        opened: &Save,
        new: &Save,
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
            let Some(patch) = Patch::new(file, &self.order, [old, opened, new], texts.clone())
            else {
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

fn resource_names(text: &str) -> BTreeSet<String> {
    json::members(json::get(&json::blank(text), "resources").unwrap_or_default())
        .into_keys()
        .collect()
}
