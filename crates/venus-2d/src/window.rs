//! A window, or a browser's canvas, through [macroquad]. It needs the `window` feature.
//!
//! macroquad keeps global state that safe code can corrupt (RUSTSEC-2025-0035), so only this module
//! uses it. Call it only from inside [`open`], on that thread.

mod input;
mod screen;

use std::cell::RefCell;
use std::rc::Rc;

use glam::Vec2;
pub use macroquad;
pub use screen::Screen;
use venus_ecs::prelude::*;

/// Opens a window of `size` pixels, and runs `game` until it returns or the window is closed. With no
/// display that is an error. In a browser this returns at once, and the game's error is logged.
pub fn open(
    title: &str,
    size: Vec2,
    game: impl Future<Output = Result<()>> + 'static,
) -> Result<()> {
    let config = macroquad::window::Conf {
        window_title: title.to_owned(),
        window_width: size.x as i32,
        window_height: size.y as i32,
        ..Default::default()
    };
    let outcome = Rc::new(RefCell::new(Ok(())));
    let reported = outcome.clone();
    without_a_panic(|opened| {
        macroquad::Window::from_config(config, async move {
            opened();
            let ended = game.await;
            if let (Err(error), true) = (&ended, cfg!(target_family = "wasm")) {
                macroquad::logging::error!("{:#}", error);
            }
            *reported.borrow_mut() = ended;
        });
    })?;
    outcome.replace(Ok(()))
}

/// `run` gets a function to call once the window is open. Until then, a panic is the back end's way
/// of saying that there is no display.
fn without_a_panic(run: impl FnOnce(Box<dyn FnOnce()>)) -> Result<()> {
    use std::panic::{self, AssertUnwindSafe};
    const HINT: &str = "there is no display to open a window on";
    let needs_x11 = cfg!(all(unix, not(any(target_vendor = "apple", target_os = "android"))));
    ensure!(
        !needs_x11 || std::env::var_os("DISPLAY").is_some_and(|name| !name.is_empty()),
        "{HINT}: DISPLAY isn't set"
    );
    if !needs_x11 {
        run(Box::new(|| ()));
        return Ok(());
    }
    let usual_hook = Rc::new(RefCell::new(Some(panic::take_hook())));
    panic::set_hook(Box::new(|_| ()));
    let restore = move || usual_hook.take().map(panic::set_hook).is_some();
    let opened = restore.clone();
    let outcome = panic::catch_unwind(AssertUnwindSafe(|| run(Box::new(move || _ = opened()))));
    match (outcome, restore()) {
        (Ok(()), _) => Ok(()),
        (Err(payload), false) => panic::resume_unwind(payload),
        (Err(payload), true) => {
            let text = payload.downcast_ref::<String>().map(String::as_str);
            let why = text.or(payload.downcast_ref().copied()).unwrap_or("the back end gave up");
            bail!("{HINT}, or no X11 and OpenGL libraries: {why}")
        }
    }
}
