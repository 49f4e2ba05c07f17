//! Runs an editor on the game's thread.

use std::fmt::Display;
use std::time::{Duration, Instant};

use venus_ecs::crossbeam_channel::Receiver;
use venus_ecs::prelude::*;

use crate::bridge::Job;
use crate::server::Server;
use crate::session::Session;

/// The time in each frame that may be spent on requests. A request that has started always
/// finishes.
const FRAME_BUDGET: Duration = Duration::from_millis(2);

/// An editor that is attached to a game whose own loop runs the ticks. Dropping it closes the port.
pub struct Attached {
    pub(crate) server: Server,
    pub(crate) session: Session,
    pub(crate) jobs: Receiver<Job>,
}

impl Attached {
    /// Returns the editor's URL, including its access token.
    pub fn url(&self) -> &str {
        &self.server.url
    }

    /// Answers the pending requests without blocking. Call it once a frame with the number of ticks
    /// that are `due`.
    ///
    /// It returns the number of ticks to actually run, because the page can pause and step the
    /// game.
    pub fn update(&mut self, engine: &mut Engine, due: u32) -> u32 {
        self.session.collect_events(engine);
        let start = Instant::now();
        while start.elapsed() < FRAME_BUDGET
            && let Ok(job) = self.jobs.try_recv()
        {
            job(&mut self.session, engine);
        }
        self.session.ticks_to_run(engine, due)
    }

    /// Pauses the game, and shows in the page why its last tick has failed.
    pub fn report_failure(&mut self, error: impl Display) {
        self.session.fail(format!("{error:#}"));
    }
}

/// An editor that runs the ticks itself. Dropping it closes the port.
pub struct Standalone {
    editor: Attached,
    clock: FixedStep,
    last_served: Instant,
}

impl Standalone {
    pub(crate) fn new(editor: Attached, clock: FixedStep) -> Self {
        Self { editor, clock, last_served: Instant::now() }
    }

    /// Returns the editor's URL, including its access token.
    pub fn url(&self) -> &str {
        self.editor.url()
    }

    /// Waits up to `patience` for a request and answers it. If a level is being played, it also
    /// runs the ticks that are due.
    pub fn serve(&mut self, engine: &mut Engine, patience: Duration) -> Result<()> {
        let Attached { session, jobs, .. } = &mut self.editor;
        let tick = Duration::from_secs_f32(self.clock.dt().min(1.0) / 2.0);
        let patience = if session.is_running() { patience.min(tick) } else { patience };
        if let Ok(job) = jobs.recv_timeout(patience) {
            // Time spent paused doesn't count towards the next ticks.
            if !session.is_running() {
                self.last_served = Instant::now();
            }
            job(session, engine);
        }
        let waited = std::mem::replace(&mut self.last_served, Instant::now()).elapsed();
        let due = self.clock.due(waited.as_secs_f32())?;
        for _ in 0..self.editor.update(engine, due) {
            self.editor.session.tick(engine);
        }
        Ok(())
    }
}
