//! Moves to any tick of a game that is played, attached or recorded, and describes that tick.
//!
//! A live game goes back and forth through the engine's history, in which each tick is a step. So no tick
//! runs twice, and a game needn't be deterministic. A recording has only inputs, and is played again.

use std::collections::BTreeMap;
use std::path::Path;

use serde::Deserialize;
use serde_json::{Value, json};
use venus_ecs::prelude::*;
use venus_ecs::{Error, LoggedEvent, Replay};

use super::list::label;
use super::{Mode, Session, inspect, keep_history};
use crate::error::{ApiError, ApiResult};

/// The name of the step that opens a level. The timeline starts after it.
pub const OPENING: &str = "open a level";
const MAX_EVENTS_PER_TICK: usize = 500;
/// Beyond this, the events of the oldest ticks are dropped.
const MAX_EVENTS: usize = 250_000;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct TimelineQuery {
    /// The entity to describe as it was before the tick, and after.
    id: Option<EntityId>,
}

#[derive(Default)]
struct TickEvents {
    kept: Vec<LoggedEvent>,
    total: usize,
}

#[derive(Default)]
pub struct Timeline {
    recording: Option<(String, Replay)>,
    events: BTreeMap<u64, TickEvents>,
    kept_events: usize,
    /// The last tick whose events have been dropped.
    dropped_until: u64,
    /// The latest tick that has run.
    end: u64,
}

impl Timeline {
    pub fn clear(&mut self) {
        *self = Self::default();
    }

    pub fn recording_name(&self) -> Option<&str> {
        self.recording.as_ref().map(|(name, _)| name.as_str())
    }

    pub fn replay(&mut self) -> Option<&mut Replay> {
        self.recording.as_mut().map(|(_, replay)| replay)
    }

    pub fn collect(&mut self, engine: &mut Engine) {
        for event in engine.take_event_log() {
            self.end = self.end.max(event.tick.min(engine.ticks()));
            let TickEvents { kept, total } = self.events.entry(event.tick).or_default();
            *total += 1;
            if kept.len() < MAX_EVENTS_PER_TICK {
                kept.push(event);
                self.kept_events += 1;
            }
        }
        while self.kept_events > MAX_EVENTS
            && let Some((tick, oldest)) = self.events.pop_first()
        {
            self.kept_events -= oldest.kept.len();
            self.dropped_until = tick;
        }
    }

    /// Drops the events of the ticks that are about to run again.
    pub fn forget_future(&mut self, engine: &Engine) {
        if engine.ticks() < self.end {
            self.end = engine.ticks();
            self.dropped_until = self.dropped_until.min(self.end);
            self.kept_events -= self
                .events
                .split_off(&(self.end + 1))
                .values()
                .map(|tick| tick.kept.len())
                .sum::<usize>();
        }
    }

    /// Returns the first tick that can be reached, the current one, and the last.
    fn range(&self, engine: &Engine) -> [u64; 3] {
        if let Some((_, replay)) = &self.recording {
            let ticks = replay.recorded_ticks();
            return [*ticks.start(), replay.tick(), *ticks.end()];
        }
        let now = engine.ticks();
        [
            now.saturating_sub(ticks_in(engine.undo_names())),
            now,
            now + ticks_in(engine.redo_names()),
        ]
    }
}

fn ticks_in(steps: Vec<&str>) -> u64 {
    steps.into_iter().take_while(|&name| name != OPENING).filter(|&name| name == "tick").count()
        as u64
}

/// Returns whether a panic has left a tick half done.
fn is_poisoned(engine: &Engine) -> bool {
    matches!(engine.serialize_scene([]), Err(Error::Poisoned))
}

/// Moves through the history to the end of a tick, with the edits that followed it.
fn move_to(engine: &mut Engine, tick: u64) {
    if is_poisoned(engine) {
        engine.undo();
    }
    let earlier = engine.undo_names().into_iter().take_while(|&name| name != OPENING).count();
    for _ in 0..earlier {
        if engine.ticks() <= tick || !engine.undo() {
            break;
        }
    }
    let later = Vec::from_iter(engine.redo_names().into_iter().map(|name| name == "tick"));
    for is_tick in later {
        if is_tick && engine.ticks() >= tick || !engine.redo() {
            break;
        }
    }
    engine.discard_input();
}

impl Session {
    pub(super) fn ensure_no_recording(&self) -> ApiResult<()> {
        match self.timeline.recording_name() {
            Some(name) => Err(ApiError::new(
                409,
                format!("{name} is a recording: play on from here to change the world"),
            )),
            None => Ok(()),
        }
    }

    /// Plays a recording in place of the level, which stopping brings back.
    pub fn open_recording(&mut self, engine: &mut Engine, path: &Path) -> ApiResult<()> {
        if self.mode == Mode::Attached {
            return Err(ApiError::new(
                409,
                "an attached editor can't play a recording: start it with --edit",
            ));
        }
        let replay = Replay::open(path)?;
        let (first, name) = (
            *replay.recorded_ticks().start(),
            path.file_name().unwrap_or_default().to_string_lossy(),
        );
        self.stop(engine);
        self.leave_level(engine);
        engine.stop_history();
        self.timeline.recording = Some((name.into_owned(), replay));
        self.seek(engine, first)?;
        let Some(error) = self.tick_error.take() else { return Ok(()) };
        self.stop(engine);
        Err(ApiError::new(400, error))
    }

    /// Leaves the recording at its current tick, so that the keyboard plays on from there.
    pub fn take_over(&mut self, engine: &mut Engine) -> ApiResult<()> {
        if self.timeline.recording.take().is_some() {
            keep_history(engine);
        }
        self.play(engine, None)
    }

    /// Pauses at a tick, or at the nearest that can be reached.
    pub fn seek(&mut self, engine: &mut Engine, tick: u64) -> ApiResult<()> {
        if self.mode == Mode::Editing {
            return Err(ApiError::new(
                409,
                "there is no timeline while a level is edited: play it first",
            ));
        }
        let [first, _, last] = self.timeline.range(engine);
        let tick = tick.clamp(first, last);
        (self.is_paused, self.tick_error) = (true, None);
        self.revision += 1;
        self.guarded(engine, |session, engine| {
            let timeline = &mut session.timeline;
            let Some((_, replay)) = &mut timeline.recording else {
                move_to(engine, tick);
                return Ok(());
            };
            // A seek logs no events, so the last tick is played.
            (timeline.events, timeline.kept_events) = Default::default();
            replay.seek(engine, tick.saturating_sub(1).max(first))?;
            if tick > first {
                replay.step(engine)?;
            }
            Ok(())
        });
        if self.mode == Mode::Attached {
            self.undo_stack.follow(engine);
        }
        Ok(())
    }

    pub fn timeline(&mut self, engine: &mut Engine, TimelineQuery { id }: TimelineQuery) -> Value {
        let [first, tick, last] =
            if self.mode == Mode::Editing { [0; 3] } else { self.timeline.range(engine) };
        let is_poisoned = is_poisoned(engine);
        let logged = engine.ticks() + u64::from(is_poisoned);
        let TickEvents { kept, total } = self
            .timeline
            .events
            .get(&logged)
            .unwrap_or(const { &TickEvents { kept: Vec::new(), total: 0 } });
        let events = kept.iter().map(|LoggedEvent { name, contents, sender, target, handlers, .. }| {
            let target = target.map(|id| (id, label(engine, id)));
            json!({"name": name, "contents": contents, "sender": sender, "target": target, "handlers": handlers})
        });
        let mut described = json!({
            "first": first,
            "tick": tick,
            "last": last,
            "events": events.collect::<Value>(),
            "event_count": (logged > self.timeline.dropped_until || *total > 0 || tick == first).then_some(total),
        });
        if let Some(id) = id.filter(|_| self.is_paused && tick > first && !is_poisoned) {
            let after = inspect::entity(engine, id).ok();
            let mut before = None;
            self.guarded(engine, |session, engine| {
                before =
                    session.in_previous_tick(engine, |engine| inspect::entity(engine, id).ok())?;
                Ok(())
            });
            described["change"] = json!({"before": before, "after": after});
        }
        described
    }

    fn in_previous_tick<R>(
        &mut self,
        engine: &mut Engine,
        read: impl FnOnce(&Engine) -> R,
    ) -> Result<R> {
        let now = engine.ticks();
        let Some(replay) = self.timeline.replay() else {
            let mut steps = 0;
            while engine.ticks() == now && engine.undo() {
                steps += 1;
            }
            let result = read(engine);
            for _ in 0..steps {
                engine.redo();
            }
            return Ok(result);
        };
        let tick = replay.tick();
        replay.seek(engine, tick - 1)?;
        let result = read(engine);
        replay.seek(engine, tick)?;
        Ok(result)
    }
}
