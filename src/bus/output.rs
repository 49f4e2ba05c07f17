//! Channels that carry events out of the engine.

use std::time::Duration;

use crossbeam_channel::{SendTimeoutError, Sender, TrySendError};

pub struct OutputChannel<E> {
    sender: Sender<E>,
    /// This is stored here because other events don't have to implement `Clone`.
    clone: fn(&E) -> E,
    timeout: Duration,
    /// Whether the last send found the channel full. Waiting again for every event would almost
    /// freeze the game.
    stalled: bool,
}

impl<E> OutputChannel<E> {
    pub fn new(sender: Sender<E>, timeout: Duration) -> Self
    where
        E: Clone,
    {
        Self { sender, clone: E::clone, timeout, stalled: false }
    }

    /// Sends a clone of the event. Returns `false` once the receiver has been dropped.
    pub fn send(&mut self, event: &E, report_missed: impl FnOnce()) -> bool {
        let sent = match self.sender.try_send((self.clone)(event)) {
            Ok(()) => true,
            Err(TrySendError::Disconnected(_)) => return false,
            Err(TrySendError::Full(_)) if self.stalled || self.timeout.is_zero() => false,
            Err(TrySendError::Full(event)) => match self.sender.send_timeout(event, self.timeout) {
                Err(SendTimeoutError::Disconnected(_)) => return false,
                result => result.is_ok(),
            },
        };
        self.stalled = !sent;
        if !sent {
            report_missed();
        }
        true
    }
}
