//! The resource that holds the waiting timers.
//!
//! Timers that pause together share a clock, and are sorted by the time on it at which they are due.
//! So a tick only advances each clock and looks at its first timer. Snapshots and undo steps share a
//! clock's timers until one of those changes.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use serde::{Deserialize, Serialize, Serializer};
use venus_ecs_macros::Component;

use crate::component::{shared_allocation, vec_bytes};
use crate::entity::EntityId;
use crate::json::RawJson;

/// Durations are shortened by a little more than the rounding of two `f32`s. Otherwise three ticks
/// of 0.1 seconds would be just too short for a timer of 0.3.
const SHORTENING: f64 = 1.0 - 2.0 * f32::EPSILON as f64;

/// Identifies a timer. It can be saved in a component or a resource.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct TimerId(u64);

impl TimerId {
    pub(crate) const MAX: Self = Self(u64::MAX);
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Timer {
    pub id: TimerId,
    /// The time on its clock.
    due: f64,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    every: Option<f32>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub owner: Option<EntityId>,
    /// The name that `register_event` gave.
    pub event: Arc<str>,
    pub value: RawJson,
}

impl Timer {
    /// Returns a timer that is due `seconds` after it is started.
    pub fn new(
        seconds: f32,
        repeats: bool,
        owner: Option<EntityId>,
        event: Arc<str>,
        value: RawJson,
    ) -> Self {
        let (due, every) = (f64::from(seconds) * SHORTENING, repeats.then_some(seconds));
        Self { id: TimerId(0), due, every, owner, event, value }
    }

    fn sort_key(&self) -> (u64, TimerId) {
        (microseconds(self.due), self.id)
    }
}

/// Timers are ordered by rounded times. Otherwise the rounding of their `f32`s would reorder those
/// that are due together.
fn microseconds(seconds: f64) -> u64 {
    (seconds * 1e6).round() as u64
}

/// One state, as the name of its type's resource and its own JSON.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct StateKey(pub String, pub RawJson);

/// What a clock stands still without.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct ClockKey {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub subsystem: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub state: Option<StateKey>,
    /// The name of the event, which would be lost if it were sent while all its handlers are paused.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub handlers_of: Option<Arc<str>>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Clock {
    pub runs_with: ClockKey,
    now: f64,
    timers: Arc<Waiting>,
    /// Whether it has advanced in this tick.
    #[serde(skip)]
    is_running: bool,
}

impl Clock {
    pub fn advance(&mut self, dt: Option<f32>) {
        self.is_running = dt.is_some();
        self.now += f64::from(dt.unwrap_or(0.0));
    }

    pub fn timers(&self) -> impl Iterator<Item = &Timer> {
        self.timers.by_id.values()
    }

    fn is_due(&self, timer: &Timer) -> bool {
        microseconds(timer.due) <= microseconds(self.now)
    }

    fn first_due(&self) -> Option<&Timer> {
        let Waiting { by_id, by_due } = &*self.timers;
        Some(&by_id[&by_due.first()?.1]).filter(|timer| self.is_due(timer))
    }
}

#[derive(Clone, Default, Deserialize)]
#[serde(try_from = "Vec<Timer>")]
struct Waiting {
    by_id: BTreeMap<TimerId, Timer>,
    by_due: BTreeSet<(u64, TimerId)>,
}

impl Waiting {
    fn insert(&mut self, timer: Timer) -> Option<Timer> {
        self.by_due.insert(timer.sort_key());
        self.by_id.insert(timer.id, timer)
    }

    fn remove(&mut self, id: TimerId) -> Option<Timer> {
        self.by_id.remove(&id).inspect(|timer| _ = self.by_due.remove(&timer.sort_key()))
    }
}

impl Serialize for Waiting {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.by_id.values())
    }
}

impl TryFrom<Vec<Timer>> for Waiting {
    type Error = String;

    fn try_from(timers: Vec<Timer>) -> Result<Self, String> {
        let mut waiting = Self::default();
        for timer in timers {
            let TimerId(id) = timer.id;
            if !(timer.due >= 0.0 && timer.every.is_none_or(|every| every > 0.0)) {
                return Err(format!(
                    "timer {id} needs a \"due\" of 0 or more, and an \"every\" above 0"
                ));
            }
            if waiting.insert(timer).is_some() {
                return Err(format!("two timers have the id {id}: remove one"));
            }
        }
        Ok(waiting)
    }
}

/// The timers that are waiting to send their events.
#[derive(Clone, Serialize, Deserialize, Component)]
#[component(save = "venus:timers", heap_size = Timers::heap_size, hints(resource, internal))]
pub struct Timers {
    pub next_id: TimerId,
    /// Each has at least one timer.
    pub clocks: Vec<Clock>,
}

impl Timers {
    pub const NONE: Self = Self { next_id: TimerId(1), clocks: Vec::new() };

    /// `exists` tells whether an owner is alive or pending.
    pub fn start(
        &mut self,
        key: ClockKey,
        timer: Timer,
        exists: impl Fn(EntityId) -> bool,
    ) -> TimerId {
        let id = self.next_id;
        self.next_id.0 = id.0.wrapping_add(1);
        // A despawn doesn't look for timers, so those without an owner are dropped now and then.
        let count: usize = self.clocks.iter().map(|clock| clock.timers.by_id.len()).sum();
        if id.0.is_multiple_of(count.next_power_of_two().max(256) as u64) {
            self.retain(|timer| timer.owner.is_none_or(&exists));
        }
        self.insert(key, Timer { id, ..timer });
        id
    }

    /// `timer.due` counts from now.
    fn insert(&mut self, key: ClockKey, timer: Timer) {
        let position = self.clocks.iter().position(|clock| clock.runs_with == key);
        let position = position.unwrap_or_else(|| {
            let timers = Arc::default();
            self.clocks.push(Clock { runs_with: key, now: 0.0, timers, is_running: false });
            self.clocks.len() - 1
        });
        let clock = &mut self.clocks[position];
        Arc::make_mut(&mut clock.timers).insert(Timer { due: clock.now + timer.due, ..timer });
    }

    /// Returns copies of the clocks, with only the timers whose owners are `wanted`.
    pub fn owned_by(&self, wanted: impl Fn(EntityId) -> bool) -> Vec<Clock> {
        let copies = self.clocks.iter().filter_map(|clock| {
            let mut waiting = Waiting::default();
            for timer in clock.timers().filter(|timer| timer.owner.is_some_and(&wanted)) {
                waiting.insert(timer.clone());
            }
            (!waiting.by_id.is_empty()).then(|| Clock { timers: waiting.into(), ..clock.clone() })
        });
        copies.collect()
    }

    /// Starts the `wanted` timers of a clock from `owned_by` again, each with the time that it had left.
    pub fn resume(&mut self, clock: &Clock, wanted: impl Fn(&Timer) -> bool) {
        for timer in clock.timers().filter(|timer| wanted(timer)) {
            self.cancel(timer.id);
            self.next_id = self.next_id.max(TimerId(timer.id.0.saturating_add(1)));
            let due = (timer.due - clock.now).max(0.0);
            self.insert(clock.runs_with.clone(), Timer { due, ..timer.clone() });
        }
    }

    /// Returns what is wrong with timers that were edited by hand.
    pub fn validate(&self) -> Result<(), String> {
        if !self.clocks.iter().all(|clock| (0.0..f64::INFINITY).contains(&clock.now)) {
            return Err("a clock's \"now\" must be finite, and 0 or more".to_owned());
        }
        let mut seen = BTreeSet::new();
        match self.iter().find(|timer| timer.id >= self.next_id || !seen.insert(timer.id)) {
            Some(Timer { id: TimerId(id), .. }) => {
                Err(format!("the timer id {id} must be unique, and less than \"next_id\""))
            }
            None => Ok(()),
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = &Timer> {
        self.clocks.iter().flat_map(Clock::timers)
    }

    pub fn retain(&mut self, keep: impl Fn(&Timer) -> bool) {
        let rejected = self.iter().filter(|timer| !keep(timer));
        for id in rejected.map(|timer| timer.id).collect::<Vec<_>>() {
            self.cancel(id);
        }
    }

    /// Returns a timer, with the seconds until it is due.
    pub fn get(&self, id: TimerId) -> Option<(&Timer, f32)> {
        self.clocks.iter().find_map(|clock| {
            let timer = clock.timers.by_id.get(&id)?;
            Some((timer, if clock.is_due(timer) { 0.0 } else { (timer.due - clock.now) as f32 }))
        })
    }

    pub fn cancel(&mut self, id: TimerId) {
        for clock in self.clocks.iter_mut().filter(|clock| clock.timers.by_id.contains_key(&id)) {
            Arc::make_mut(&mut clock.timers).remove(id);
        }
        self.clocks.retain(|clock| !clock.timers.by_id.is_empty());
    }

    /// Returns the timer that has been due for longest, among those older than `limit`. It is then
    /// gone, or waits for its next time if it repeats.
    pub fn take_due(&mut self, limit: TimerId) -> Option<Timer> {
        let due = self.clocks.iter_mut().filter(|clock| clock.is_running).filter_map(|clock| {
            let &Timer { due, id, .. } = clock.first_due()?;
            (id < limit).then(|| ((Reverse(microseconds(clock.now - due)), id), clock))
        });
        let ((_, id), clock) = due.min_by_key(|&(key, _)| key)?;
        let waiting = Arc::make_mut(&mut clock.timers);
        let timer = waiting.remove(id)?;
        if let Some(every) = timer.every {
            waiting
                .insert(Timer { due: timer.due + f64::from(every) * SHORTENING, ..timer.clone() });
        }
        self.clocks.retain(|clock| !clock.timers.by_id.is_empty());
        Some(timer)
    }

    fn heap_size(&self, other: Option<&Self>) -> usize {
        // A B-tree's nodes are about half full, and a timer has an entry in two.
        const PER_TIMER: usize = 2 * (size_of::<Timer>() + 3 * size_of::<TimerId>());
        let others = other.map_or(&[][..], |other| &other.clocks);
        let is_shared =
            |clock: &Clock| others.iter().any(|other| Arc::ptr_eq(&clock.timers, &other.timers));
        let own = self.clocks.iter().filter(|clock| !is_shared(clock));
        let timers = own.flat_map(Clock::timers);
        let timers = timers.map(|timer| PER_TIMER + shared_allocation(timer.value.0.len()));
        vec_bytes(&self.clocks) + timers.sum::<usize>()
    }
}
