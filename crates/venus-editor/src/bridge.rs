//! Passes work from the server's threads to the game's thread, which is the only one that may
//! access the engine.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use venus_ecs::Engine;
use venus_ecs::crossbeam_channel::{Receiver, Sender, bounded};

use crate::error::{ApiError, ApiResult};
use crate::session::Session;

const TIMEOUT: Duration = Duration::from_secs(20);

pub type Job = Box<dyn FnOnce(&mut Session, &mut Engine) + Send>;

pub struct Bridge(Sender<Job>);

impl Bridge {
    pub fn new() -> (Self, Receiver<Job>) {
        let (sender, receiver) = bounded(64);
        (Self(sender), receiver)
    }

    /// Runs `work` on the game's thread, and waits for its result.
    pub fn call<T: Send + 'static>(
        &self,
        work: impl FnOnce(&mut Session, &mut Engine) -> ApiResult<T> + Send + 'static,
    ) -> ApiResult<T> {
        let timeout_error =
            || ApiError::new(503, "the game doesn't answer: its loop must call `update`");
        let ((reply, response), work) = (bounded(1), Arc::new(Mutex::new(Some(work))));
        // Either the game takes the work to run it, or this thread takes it back after a timeout.
        // So a request that has timed out is never carried out later.
        let take = move || work.lock().ok().and_then(|mut work| work.take());
        let withdraw = take.clone();
        let job = move |session: &mut Session, engine: &mut Engine| {
            if let Some(work) = take() {
                let _ = reply.send(work(session, engine));
            }
        };
        self.0.send_timeout(Box::new(job), TIMEOUT).map_err(|_| timeout_error())?;
        response.recv_timeout(TIMEOUT).unwrap_or_else(|_| match withdraw() {
            Some(_) => Err(timeout_error()),
            None => response.recv().map_err(|_| timeout_error())?,
        })
    }
}
