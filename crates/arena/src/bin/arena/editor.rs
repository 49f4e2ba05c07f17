//! The level editor, set up for this game.

use arena::level;
use venus_app::prelude::*;

pub fn configure(game: &mut Game) -> Result<()> {
    let assets = game.assets.clone();
    game.configure_editor(move |mut editor| {
        for name in ["garden", "crypt"] {
            let assets = assets.clone();
            editor = editor.template(&format!("the {name}"), move |engine| {
                TiledMap::load(&assets, &format!("arena/{name}.tmx"))?
                    .spawn(engine, &SceneOptions::new())?;
                Ok(())
            });
        }
        editor.on_play(|engine| level::add_heroes(engine, 1))
    });
    Ok(())
}
