//! The one place that notes that the world has changed.

use std::ops::{Deref, DerefMut};

/// A part of the engine that needs to know what was written since it last looked.
#[derive(Clone, Copy)]
pub enum Observer {
    History = 0b01,
    Recorder = 0b10,
}

/// A value that counts as changed whenever it is borrowed mutably, so that no write can forget to
/// say so. A new one counts as changed.
#[derive(Default)]
pub struct Tracked<T> {
    value: T,
    /// One bit for each observer that has seen the present value.
    seen_by: u8,
}

impl<T> Tracked<T> {
    pub fn is_changed(&self, observer: Observer) -> bool {
        self.seen_by & observer as u8 == 0
    }

    pub fn mark_seen(&mut self, observer: Observer) {
        self.seen_by |= observer as u8;
    }

    /// Borrows the value for bookkeeping that changes nothing that a save would hold.
    #[inline(always)]
    pub fn untracked(&mut self) -> &mut T {
        &mut self.value
    }
}

impl<T> Deref for Tracked<T> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        &self.value
    }
}

impl<T> DerefMut for Tracked<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut T {
        self.seen_by = 0;
        &mut self.value
    }
}
