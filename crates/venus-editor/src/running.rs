//! Serves an editor from the game's thread.

use std::time::{Duration, Instant};

use venus_ecs::crossbeam_channel::Receiver;
use venus_ecs::prelude::*;

use crate::link::Job;
use crate::server::Server;
use crate::session::Session;

/// Of one frame, for requests. One that has begun is finished.
const BUDGET: Duration = Duration::from_millis(2);

/// An editor beside a game whose own loop runs the ticks. Dropping it closes the port.
pub struct Attached {
    pub(crate) server: Server,
    pub(crate) session: Session,
    pub(crate) jobs: Receiver<Job>,
}

impl Attached {
    /// The page's address, with its token.
    pub fn url(&self) -> &str {
        &self.server.url
    }

    /// Call it once a frame. It answers the requests that wait, without waiting, and returns how many
    /// ticks to run of those that are `due`, since the page can pause and step.
    pub fn update(&mut self, engine: &mut Engine, due: u32) -> u32 {
        self.session.monitor.collect(engine);
        let start = Instant::now();
        while start.elapsed() < BUDGET
            && let Ok(job) = self.jobs.try_recv()
        {
            job(&mut self.session, engine);
        }
        self.session.ticks_to_run(due)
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

    /// The page's address, with its token.
    pub fn url(&self) -> &str {
        self.editor.url()
    }

    /// Waits up to `patience` for a request and answers it, and runs the ticks of a level that is
    /// being played.
    pub fn serve(&mut self, engine: &mut Engine, patience: Duration) -> Result<()> {
        let Attached { session, jobs, .. } = &mut self.editor;
        let tick = Duration::from_secs_f32(self.clock.dt().min(1.0) / 2.0);
        let patience = if session.is_running() { patience.min(tick) } else { patience };
        if let Ok(job) = jobs.recv_timeout(patience) {
            // The time that it stood still isn't owed.
            if !session.is_running() {
                self.last_served = Instant::now();
            }
            job(session, engine);
        }
        let waited = std::mem::replace(&mut self.last_served, Instant::now()).elapsed();
        let due = self.clock.due(waited.as_secs_f32())?;
        (0..self.editor.update(engine, due)).for_each(|_| self.editor.session.tick(engine));
        Ok(())
    }
}
