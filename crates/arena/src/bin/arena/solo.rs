//! A game for one player, with a quick save and a rewind key.

use arena::{bot, level};
use venus_app::prelude::*;

use super::{announce, save_on_f5};

const KEYS: &str = "WASD: walk   Space: swing   R: rewind   F5: save   F9: load";
/// This holds about two minutes of play.
const HISTORY_BYTES: usize = 64 << 20;

pub fn play(game: &mut Game, save: String) -> Result<()> {
    if !game.is_headless() {
        game.engine.start_history(HISTORY_BYTES);
        game.notify(KEYS, 8.0);
    }
    game.on_frame(move |game| {
        save_on_f5(game, &save)?;
        if game.devices.take_press(Key::F9) {
            game.load_file(&save)?;
            // The first release's saves hold no music.
            level::play_music(&mut game.engine)?;
            announce(game, "loaded");
        }
        Ok(())
    });
    let is_bot = game.flags.has("--bot")?;
    game.on_tick(move |game| {
        if game.devices.is_down(Key::R) || game.devices.is_down(Key::LeftShoulder) {
            // Consume the pending presses, or they would be played after the rewind.
            game.devices.sample(&game.engine, 0)?;
            let rewinds = game.engine.undo() && game.engine.undo();
            game.notify(
                if rewinds { "<< rewinding" } else { "this is as far back as it goes" },
                0.2,
            );
            Ok(())
        } else if is_bot {
            bot::input(&game.engine, 0)?.send(&mut game.engine, 0);
            Ok(game.engine.step(game.dt())?)
        } else {
            game.step()
        }
    });
    Ok(())
}
