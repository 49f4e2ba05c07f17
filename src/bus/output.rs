//! Channels that carry events out of the engine.

use std::time::Duration;

use crossbeam_channel::{SendTimeoutError, Sender, TrySendError};

pub struct OutputChannel<E> {
    sender: Sender<E>,
    /// Kept here because events in general needn't be `Clone`.
    clone: fn(&E) -> E,
    patience: Duration,
    /// The last wait ran out. Waiting again for every event would all but hang the game.
    stalled: bool,
}

impl<E> OutputChannel<E> {
    pub fn new(sender: Sender<E>, patience: Duration) -> Self
    where
        E: Clone,
    {
        Self { sender, clone: E::clone, patience, stalled: false }
    }

    /// False once the receiver is gone.
    pub fn send(&mut self, event: &E, report_missed: impl FnOnce()) -> bool {
        let sent = match self.sender.try_send((self.clone)(event)) {
            Ok(()) => true,
            Err(TrySendError::Disconnected(_)) => return false,
            Err(TrySendError::Full(_)) if self.stalled || self.patience.is_zero() => false,
            Err(TrySendError::Full(event)) => {
                match self.sender.send_timeout(event, self.patience) {
                    Err(SendTimeoutError::Disconnected(_)) => return false,
                    outcome => outcome.is_ok(),
                }
            }
        };
        self.stalled = !sent;
        if !sent {
            report_missed();
        }
        true
    }
}
