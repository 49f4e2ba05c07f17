//! Runs a game in a window or a canvas, through winit.

mod audio;
mod events;
mod shell;

use std::cell::RefCell;
use std::panic::{self, AssertUnwindSafe};
use std::rc::Rc;

use shell::Shell;
use venus_2d::prelude::*;
use winit::application::ApplicationHandler;
use winit::event::WindowEvent;
use winit::event_loop::ActiveEventLoop;
use winit::window::WindowId;

use crate::host;
use crate::input::TouchControls;
use crate::runner::{Runner, panic_message, rescue};

pub struct Options {
    pub title: String,
    /// The window's first size, in logical pixels.
    pub size: Vec2,
    pub touch: TouchControls,
}

/// Runs the game until it quits. In a browser, it returns at once, and the game goes on.
pub fn run(runner: Runner, options: Options) -> Result<()> {
    let outcome = Rc::new(RefCell::new(Ok(())));
    let runs_while_hidden = runner.must_keep_running() || runner.game.can_play_online();
    let handler =
        Handler { waiting: Some((runner, options)), shell: None, outcome: outcome.clone() };
    host::run_event_loop(handler, runs_while_hidden).map_err(with_headless_hint)?;
    outcome.replace(Ok(()))
}

fn with_headless_hint(error: venus_ecs::anyhow::Error) -> venus_ecs::anyhow::Error {
    if host::IS_BROWSER {
        return error;
    }
    anyhow!("{error:#}\nto run the game without a window, add --headless")
}

struct Handler {
    /// winit lets a window be created only once its loop runs.
    waiting: Option<(Runner, Options)>,
    shell: Option<Shell>,
    outcome: Rc<RefCell<Result<()>>>,
}

impl Handler {
    fn with_shell(
        &mut self,
        events: &ActiveEventLoop,
        work: impl FnOnce(&mut Shell) -> Result<()>,
    ) {
        let Some(shell) = &mut self.shell else { return };
        let result = panic::catch_unwind(AssertUnwindSafe(|| work(shell)));
        let result = result.unwrap_or_else(|payload| {
            Err(anyhow!("the game panicked: {}", panic_message(&*payload)))
        });
        if result.is_err() && shell.runner.game.engine.ticks() > 0 {
            rescue(&mut shell.runner.game);
        }
        if result.is_err() || shell.runner.game.is_quitting || host::is_interrupted() {
            self.end(events, result);
        }
    }

    fn end(&mut self, events: &ActiveEventLoop, result: Result<()>) {
        let finished = self.shell.take().map_or(Ok(()), |mut shell| shell.runner.finish());
        if let Err(error) = result.and(finished) {
            host::show_failure(&format!("{error:#}"));
            *self.outcome.borrow_mut() = Err(error);
        }
        events.exit();
    }
}

impl ApplicationHandler for Handler {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        match self.waiting.take().map(|(runner, options)| Shell::open(events, runner, options)) {
            Some(Ok(shell)) => self.shell = Some(shell),
            Some(Err(error)) => self.end(events, Err(with_headless_hint(error))),
            None => {}
        }
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        self.with_shell(events, |shell| match event {
            WindowEvent::RedrawRequested => shell.frame(events),
            event => shell.on_event(event),
        });
    }

    fn about_to_wait(&mut self, events: &ActiveEventLoop) {
        self.with_shell(events, |shell| shell.wait(events));
    }

    fn suspended(&mut self, events: &ActiveEventLoop) {
        self.with_shell(events, Shell::store);
    }

    /// The system may end the loop by itself, as Cmd+Q does on macOS.
    fn exiting(&mut self, events: &ActiveEventLoop) {
        self.end(events, Ok(()));
    }
}
