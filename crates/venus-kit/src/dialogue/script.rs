//! The conversations that a game defines.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use venus_ecs::prelude::*;

/// The lines of each conversation, by name. It is a setting, so no save holds it.
#[derive(Clone, Default, Serialize, Deserialize, Component)]
#[component(save = "kit:conversations", hints(resource, internal))]
pub struct Conversations(BTreeMap<String, Arc<[Line]>>);

#[derive(Clone, Serialize, Deserialize)]
pub struct Line {
    #[serde(default)]
    pub speaker: String,
    pub text: String,
    #[serde(default)]
    pub choices: Vec<Choice>,
    /// The conversation to go on with, in place of the following line.
    pub next: Option<String>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Choice {
    pub text: String,
    pub next: Option<String>,
}

impl Conversations {
    pub fn extend(&mut self, more: Self) -> Result<()> {
        self.0.extend(more.0);
        for (name, lines) in &self.0 {
            ensure!(!lines.is_empty(), "the conversation {name:?} is empty: give it a line");
            for (line, number) in lines.iter().zip(1..) {
                for next in line.choices.iter().flat_map(|choice| &choice.next).chain(&line.next) {
                    self.check(next)
                        .with_context(|| format!("line {number} of the conversation {name:?}"))?;
                }
            }
        }
        Ok(())
    }

    pub fn check(&self, name: &str) -> Result<()> {
        ensure!(
            self.0.contains_key(name),
            "there is no conversation {name:?}: define it, or pick from {:?}",
            self.0.keys()
        );
        Ok(())
    }

    pub fn line(&self, name: &str, index: usize) -> Option<&Line> {
        self.0.get(name)?.get(index)
    }
}
