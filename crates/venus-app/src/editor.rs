//! Starts the level editor, for `--edit` and `--attach`.

use std::path::PathBuf;

use venus_2d::prelude::*;
pub use venus_editor::Attached;
use venus_editor::Editor;

use crate::flags::Flags;

/// The game's changes to the editor's settings.
#[derive(Default)]
pub struct EditorSetup(pub Option<Box<dyn FnOnce(Editor) -> Editor>>);

/// The files on disk that the game's prefabs came from.
#[derive(Clone, Default, Component)]
#[component(transient)]
struct PrefabFiles(Vec<PathBuf>);

pub fn note_prefab_file(engine: &mut Engine, assets: &Assets, path: &str) {
    let mut files = engine.resource::<PrefabFiles>().cloned().unwrap_or_default();
    files.0.extend(assets.path_on_disk(path));
    engine.insert_setting(files);
}

pub fn check(_: &Flags) -> Result<()> {
    Ok(())
}

impl EditorSetup {
    /// Serves the editor until the program is ended.
    pub fn run(self, mut engine: Engine, flags: &Flags, assets: &Assets, dt: f32) -> Result<()> {
        // What set-up spawned isn't a level. A copy is cleared, so that no hook of the game's runs.
        let mut empty = Engine::new();
        empty.restore(&engine.snapshot());
        empty.clear();
        engine.restore(&empty.snapshot());
        self.editor("--edit", &engine, flags, assets, dt)?.run(engine)
    }

    pub fn attach(
        self,
        engine: &mut Engine,
        flags: &Flags,
        assets: &Assets,
        dt: f32,
    ) -> Result<Attached> {
        self.editor("--attach", engine, flags, assets, dt)?.attach(engine)
    }

    fn editor(
        self,
        flag: &str,
        engine: &Engine,
        flags: &Flags,
        assets: &Assets,
        dt: f32,
    ) -> Result<Editor> {
        let folder: String = flags.value(flag)?.unwrap_or_default();
        let port = flags.value("--port")?.unwrap_or(0);
        let mut editor = Editor::new(folder).assets(assets.clone()).port(port).dt(dt);
        for path in engine.resource::<PrefabFiles>().into_iter().flat_map(|files| &files.0) {
            editor = editor.prefab_file(path);
        }
        if let Some(path) = flags.value::<PathBuf>("--replay")? {
            editor = editor.recording(path);
        }
        Ok(match self.0 {
            Some(configure) => configure(editor),
            None => editor,
        })
    }
}
