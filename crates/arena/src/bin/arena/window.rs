//! The game loop, in a window or a browser.

use arena::{DT, Notice, VIEW, bot};
use venus_2d::prelude::*;
use venus_2d::window::{self, Screen};

use crate::flags::Flags;
use crate::host;

pub const SAVE: &str = "arena-save.json";
const KEYS: &str = "WASD: walk   Space: swing   R: rewind   F5: save   F9: load";
/// This holds about two minutes of play.
const HISTORY_BYTES: usize = 64 << 20;

pub fn play(mut engine: Engine, assets: Assets, flags: Flags) -> Result<()> {
    window::open("Arena", VIEW * 3.0, async move {
        let (mut screen, mut devices, mut list) =
            (Screen::new(assets), Devices::new(), DrawList::new(VIEW));
        let (mut clock, mut notice) = (FixedStep::new(DT)?, Notice::default());
        let path = flags.save.as_deref().unwrap_or(SAVE);
        engine.start_history(HISTORY_BYTES);
        #[cfg(feature = "editor")]
        let mut editor = flags
            .attach
            .as_ref()
            .map(|folder| crate::editor::attach(&mut engine, folder, flags.port))
            .transpose()?;
        notice.show(KEYS, 8.0);
        loop {
            let seconds = screen.next_frame(&mut devices, &list).await;
            if devices.take_press(Key::Escape) && !cfg!(target_family = "wasm") {
                return Ok(());
            }
            if devices.take_press(Key::F5) {
                report(host::save(&engine, path), "saved", &mut notice);
            }
            if devices.take_press(Key::F9) {
                report(host::load(&mut engine, path), "loaded", &mut notice);
            }
            let due = clock.due(seconds)?;
            #[cfg(feature = "editor")]
            let due = editor.as_mut().map_or(due, |editor| editor.update(&mut engine, due));
            for _ in 0..due {
                if devices.is_down(Key::R) {
                    // Consume the pending presses, or they would be played after the rewind.
                    devices.sample(&engine, 0)?;
                    let rewinds = engine.undo() && engine.undo();
                    notice.show(
                        if rewinds { "<< rewinding" } else { "this is as far back as it goes" },
                        0.2,
                    );
                } else if let Err(error) = tick(&mut engine, &mut devices, flags.bot) {
                    report(Err(error), "", &mut notice);
                }
            }
            list.clear();
            engine.draw(&mut list, clock.fraction())?;
            notice.draw(&mut list, seconds);
            screen.draw(&list);
        }
    })
    .map_err(|error| anyhow!("{error:#}\nto run it without a window, add --headless"))
}

fn tick(engine: &mut Engine, devices: &mut Devices, by_bot: bool) -> Result<()> {
    if by_bot {
        bot::input(engine, 0)?.send(engine, 0);
    } else {
        devices.feed(engine, 1)?;
    }
    Ok(engine.step(DT)?)
}

/// Shows the result of an action. An error doesn't end the game, because that would lose unsaved
/// play.
pub fn report(result: Result<()>, success: &str, notice: &mut Notice) {
    let text = result.as_ref().map_or_else(|error| format!("{error:#}"), |()| success.to_owned());
    match result {
        Ok(()) => host::print_line(&text),
        Err(_) if notice.is_showing(&text) => {}
        Err(_) => host::print_error(&text),
    }
    notice.show(text, 2.0);
}
