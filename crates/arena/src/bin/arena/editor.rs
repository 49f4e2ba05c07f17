//! The level editor, set up for this game.

use arena::{DT, level};
use venus_2d::prelude::*;
use venus_editor::{Attached, Editor};

fn editor(folder: &str, assets: &Assets, port: u16) -> Editor {
    let mut editor = Editor::new(folder).assets(assets.clone()).port(port).dt(DT);
    for name in ["garden", "crypt"] {
        let assets = assets.clone();
        editor = editor.template(&format!("the {name}"), move |engine| {
            TiledMap::load(&assets, &format!("arena/{name}.tmx"))?
                .spawn(engine, &SceneOptions::new())?;
            Ok(())
        });
    }
    editor
}

pub fn run(folder: &str, port: u16) -> Result<()> {
    // A door's target path can be typed in the editor, so the game must be confined to the folder
    // too.
    let assets = arena::assets(folder).confined();
    let editor = editor(folder, &assets, port).on_play(|engine| level::add_heroes(engine, 1));
    editor.run(arena::engine(&assets)?)
}

pub fn attach(engine: &mut Engine, folder: &str, port: u16) -> Result<Attached> {
    editor(folder, &arena::assets(folder), port).attach(engine)
}
