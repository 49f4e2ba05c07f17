//! Notes who sent each event and who handled it, for a debugger.

use std::any::Any;

use crate::entity::EntityId;

/// A log that nobody reads must not fill the memory.
const MAX_ENTRIES: usize = 100_000;

/// A subsystem's position in the schedule, or one of the two constants.
#[derive(Clone, Copy, PartialEq)]
pub struct Origin(pub u16);

impl Origin {
    pub const OUTSIDE: Self = Self(u16::MAX);
    pub const TIMER: Self = Self(u16::MAX - 1);

    pub fn subsystem(position: usize) -> Self {
        position.try_into().map_or(Self::OUTSIDE, Self)
    }
}

impl Default for Origin {
    fn default() -> Self {
        Self::OUTSIDE
    }
}

pub struct Entry {
    pub tick: u64,
    pub type_name: &'static str,
    pub contents: Option<String>,
    pub sender: Origin,
    pub target: Option<EntityId>,
    pub handlers: Vec<usize>,
}

#[derive(Default)]
pub struct EventLog {
    pub entries: Vec<Entry>,
    /// Each returns the text of an event of one type.
    pub formatters: Vec<fn(&dyn Any) -> Option<String>>,
    /// The tick that is running, or that runs next.
    pub tick: u64,
    /// The sender of the events that are being delivered.
    pub delivering: Origin,
    /// The entry of the event that is being delivered, unless the log was full.
    current: Option<usize>,
}

impl EventLog {
    /// Logs an event that nothing receives, and returns its entry.
    #[cold]
    pub fn add(
        &mut self,
        type_name: &'static str,
        event: &dyn Any,
        sender: Origin,
    ) -> Option<usize> {
        if self.entries.len() == MAX_ENTRIES {
            return None;
        }
        let contents = self.formatters.iter().find_map(|format| format(event));
        let (tick, handlers) = (self.tick, Vec::new());
        self.entries.push(Entry { tick, type_name, contents, sender, target: None, handlers });
        Some(self.entries.len() - 1)
    }

    /// Logs an event whose handlers run next.
    #[cold]
    pub fn begin(&mut self, type_name: &'static str, event: &dyn Any) {
        self.current = self.add(type_name, event, self.delivering);
    }

    pub fn current(&mut self) -> Option<&mut Entry> {
        self.entries.get_mut(self.current?)
    }
}
