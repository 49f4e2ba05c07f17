//! Collects events and subsystem timings for the page's monitor.

use std::collections::VecDeque;
use std::fmt::Debug;

use serde_json::{Value, json};
use venus_ecs::Engine;

const MAX_EVENTS: usize = 200;

/// Drains the new events of one type, and passes the last few to its argument as strings.
pub type Watcher = Box<dyn FnMut(&mut dyn FnMut(String))>;

pub fn watcher<E: Clone + Debug + 'static>(engine: &mut Engine) -> Watcher {
    engine.log_contents_of::<E>();
    let events = engine.subscribe::<E>();
    Box::new(move |show| {
        let skipped = events.len().saturating_sub(MAX_EVENTS / 10);
        for event in events.try_iter().skip(skipped) {
            show(format!("{event:?}"));
        }
    })
}

pub struct Monitor {
    watchers: Vec<Watcher>,
    /// The recent events, each with the tick at which it was collected.
    events: VecDeque<(u64, String)>,
}

impl Monitor {
    pub fn new(engine: &mut Engine, watchers: &[fn(&mut Engine) -> Watcher]) -> Self {
        engine.set_timing(true);
        engine.set_event_log(true);
        Self {
            watchers: watchers.iter().map(|watch| watch(engine)).collect(),
            events: VecDeque::new(),
        }
    }

    pub fn restart(&mut self, engine: &mut Engine) {
        self.events.clear();
        engine.set_timing(true);
    }

    pub fn collect(&mut self, engine: &Engine) {
        for watch in &mut self.watchers {
            watch(&mut |text| self.events.push_back((engine.ticks(), text)));
        }
        self.events.drain(..self.events.len().saturating_sub(MAX_EVENTS));
    }

    pub fn to_json(&self, engine: &Engine) -> Value {
        let subsystems = engine
            .timings()
            .filter(|(name, _)| engine.drawer_names().all(|drawer| drawer != *name));
        let timings = subsystems.map(|(name, timing)| { json!({"name": name, "runs": timing.runs, "seconds": timing.total().as_secs_f64()}) });
        json!({
            "timings": timings.collect::<Value>(),
            "counts": Vec::from_iter(engine.event_counts()),
            "events": self.events,
        })
    }
}
