//! A map as the source of a level.

use std::sync::Arc;

use venus_ecs::prelude::*;
use venus_ecs::{LevelSource, LoadError};

use super::Import;
use super::scene_text::{Purpose, SceneText};

pub type Read = Arc<dyn Fn() -> Result<Import> + Send + Sync>;

pub struct ImportedLevel {
    read: Read,
    id: Option<String>,
    /// What the last reading gave.
    path: String,
    scene: SceneText,
}

impl ImportedLevel {
    pub fn new(read: Read, id: Option<String>) -> Self {
        Self { read, id, path: String::new(), scene: SceneText::default() }
    }
}

impl LevelSource for ImportedLevel {
    fn read(&mut self, engine: &Engine) -> Result<String> {
        let import = (self.read)()?;
        self.scene =
            SceneText::new(&import, engine, Purpose::Level).with_context(|| import.path.clone())?;
        self.path = import.path;
        Ok(std::mem::take(&mut self.scene.json))
    }

    fn has_stable_ids(&self) -> bool {
        true
    }

    fn id(&self) -> Option<String> {
        self.id.clone()
    }

    fn warnings(&self) -> Vec<String> {
        self.scene.warnings.clone()
    }

    fn explain(&self, error: LoadError) -> venus_ecs::anyhow::Error {
        self.scene.explain(&error).context(self.path.clone())
    }
}
