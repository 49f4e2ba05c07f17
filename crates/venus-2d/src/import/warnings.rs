//! Collects what an import leaves out or has to guess.

use std::fmt::Display;

/// A mistake in a template or a prefab can repeat for every object.
const MAX_WARNINGS: usize = 200;

#[derive(Clone, Debug, Default)]
pub struct Warnings(Vec<String>);

impl Warnings {
    /// `place` names the layer, object or tile.
    pub fn add(&mut self, place: &str, problem: impl Display) {
        if self.0.len() < MAX_WARNINGS {
            let warning = format!("{place}: {problem:#}");
            if !self.0.contains(&warning) {
                self.0.push(warning);
            }
        } else if self.0.len() == MAX_WARNINGS {
            self.0.push(format!("there are more than these {MAX_WARNINGS} warnings"));
        }
    }

    pub fn in_file(&self, path: &str) -> Vec<String> {
        self.0.iter().map(|warning| format!("{path}: {warning}")).collect()
    }
}
