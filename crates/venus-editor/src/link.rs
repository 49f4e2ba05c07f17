//! Carries requests from the server's threads to the game's, which alone may touch the engine.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use venus_ecs::Engine;
use venus_ecs::crossbeam_channel::{Receiver, Sender, bounded};

use crate::refusal::{Answer, Refusal};
use crate::session::Session;

const PATIENCE: Duration = Duration::from_secs(20);

pub type Job = Box<dyn FnOnce(&mut Session, &mut Engine) + Send>;

pub struct Link(Sender<Job>);

impl Link {
    pub fn new() -> (Self, Receiver<Job>) {
        let (sender, receiver) = bounded(64);
        (Self(sender), receiver)
    }

    pub fn ask<T: Send + 'static>(
        &self,
        work: impl FnOnce(&mut Session, &mut Engine) -> Answer<T> + Send + 'static,
    ) -> Answer<T> {
        let silent = || Refusal::new(503, "the game doesn't answer: its loop must call `update`");
        let ((reply, answer), work) = (bounded(1), Arc::new(Mutex::new(Some(work))));
        // Whoever takes the work decides: so a request that was given up on is never carried out later.
        let take = move || work.lock().ok().and_then(|mut work| work.take());
        let withdraw = take.clone();
        let job = move |session: &mut Session, engine: &mut Engine| {
            _ = take().map(|work| reply.send(work(session, engine)))
        };
        self.0.send_timeout(Box::new(job), PATIENCE).map_err(|_| silent())?;
        answer.recv_timeout(PATIENCE).unwrap_or_else(|_| match withdraw() {
            Some(_) => Err(silent()),
            None => answer.recv().map_err(|_| silent())?,
        })
    }
}
