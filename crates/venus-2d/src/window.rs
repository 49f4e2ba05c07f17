//! Shows a game in a window or a browser's canvas, through [macroquad]. It needs the `window`
//! feature.
//!
//! [`open`] creates the window and runs the game's loop. In each frame, the loop calls
//! [`Screen::next_frame`] to collect the input, and [`Screen::draw`] to show a draw list.
//!
//! macroquad keeps global state that safe code can corrupt (RUSTSEC-2025-0035), so only this module
//! uses it. Call macroquad only from inside [`open`], on that thread.

mod input;
mod screen;

use std::cell::RefCell;
use std::rc::Rc;

use glam::Vec2;
pub use macroquad;
pub use screen::Screen;
use venus_ecs::prelude::*;

/// Opens a window of `size` pixels, and runs `game` until it returns or the window is closed. In a
/// browser, this function returns at once, and the game's error is logged.
///
/// # Errors
///
/// Returns the game's error, or an error if there is no display.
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
    let result = Rc::new(RefCell::new(Ok(())));
    let shared_result = result.clone();
    catch_missing_display(|opened| {
        macroquad::Window::from_config(config, async move {
            opened();
            let ended = game.await;
            if cfg!(target_family = "wasm")
                && let Err(error) = &ended
            {
                macroquad::logging::error!("{:#}", error);
            }
            *shared_result.borrow_mut() = ended;
        });
    })?;
    result.replace(Ok(()))
}

/// Calls `run` with a function that it must call once the window is open. The back end panics if
/// there is no display, so a panic before that call is turned into an error.
fn catch_missing_display(run: impl FnOnce(Box<dyn FnOnce()>)) -> Result<()> {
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
    let previous_hook = Rc::new(RefCell::new(Some(panic::take_hook())));
    panic::set_hook(Box::new(|_| ()));
    // Restores the panic hook, and returns false if that was already done.
    let restore_hook = move || previous_hook.take().map(panic::set_hook).is_some();
    let opened = restore_hook.clone();
    let result = panic::catch_unwind(AssertUnwindSafe(|| {
        run(Box::new(move || {
            opened();
        }))
    }));
    match (result, restore_hook()) {
        (Ok(()), _) => Ok(()),
        (Err(payload), false) => panic::resume_unwind(payload),
        (Err(payload), true) => {
            let text = payload.downcast_ref::<String>().map(String::as_str);
            let reason =
                text.or(payload.downcast_ref().copied()).unwrap_or("the back end gave no reason");
            bail!("{HINT}, or no X11 and OpenGL libraries: {reason}")
        }
    }
}
