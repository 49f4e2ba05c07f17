//! The model of states, timers and addressed events.

use venus_ecs::TimerId;

use super::changes::bumped;
use super::operation::{Line, Timer, Transition, WATCHERS};
use super::predict::Model;
use super::value::{Data, Kind};
use super::world::Waiting;
use crate::common::*;
use crate::flow_types::Mode;

impl Model {
    pub fn is_active(&self, watcher: usize) -> bool {
        match watcher {
            0 => self.is_enabled,
            1 => self.world.top() == Mode::Playing,
            _ => self.world.states.contains(&Mode::Playing),
        }
    }

    pub fn enter_initial_state(&mut self) {
        if !std::mem::replace(&mut self.world.has_entered, true) {
            self.report.lines.push(Line::Entered(self.world.top(), self.world.records.len()));
        }
    }

    pub fn transition(&mut self, transition: Transition) -> bool {
        let depth = self.world.states.len();
        let (exits, entered, case) = match transition {
            Transition::Pop if depth == 1 => {
                self.coverage.count("last state");
                return false;
            }
            Transition::Pop => (1, None, "Pop state"),
            Transition::Push(mode) => (0, Some(mode), "Push state"),
            Transition::Set(mode) => (1, Some(mode), "Set state"),
            Transition::Reset(mode) => (depth, Some(mode), "Reset state"),
        };
        self.coverage.count(case);
        self.enter_initial_state();
        for _ in 0..exits {
            self.exit_state();
        }
        if let Some(mode) = entered {
            self.world.states.push(mode);
            self.report.lines.push(Line::Entered(mode, self.world.records.len()));
        }
        true
    }

    fn exit_state(&mut self) {
        let mode = self.world.states.pop().unwrap();
        self.report.lines.push(Line::Exited(mode, self.world.records.len()));
        if self.world.states.contains(&mode) {
            return self.coverage.count("state is also lower down");
        }
        let scoped = self.world.ids_where(|it| it.get(Kind::Scope) == Some(Data::Mode(mode)));
        self.coverage.count_if(!scoped.is_empty(), "scoped entity despawned");
        self.despawn(&scoped);
        let count = self.world.timers.len();
        self.world.timers.retain(|_, waiting| waiting.timer.state != Some(mode));
        self.coverage.count_if(self.world.timers.len() < count, "timer ends with its state");
    }

    pub fn start_timer(&mut self, timer: Timer, watcher: Option<usize>) {
        let id = self.new_ids.timers.pop_front().expect("the engine started a timer too");
        assert!(!self.world.started_timers.contains(&id), "{id:?} was given out twice");
        self.world.started_timers.push(id);
        self.world.timers.insert(id, Waiting { timer, units_left: timer.units, watcher });
    }

    pub fn cancel_timer(&mut self, id: TimerId) {
        self.drop_ownerless_timers();
        let was_waiting = self.world.timers.remove(&id).is_some();
        self.coverage.count_if(was_waiting, "timer cancelled");
        self.report.lines.push(Line::Cancelled(was_waiting));
    }

    pub fn drop_ownerless_timers(&mut self) {
        let (count, records) = (self.world.timers.len(), &self.world.records);
        self.world.timers.retain(|_, it| it.timer.owner.is_none_or(|id| records.contains_key(&id)));
        self.coverage.count_if(self.world.timers.len() < count, "timer loses its owner");
    }

    pub fn run_timers(&mut self, units: i32) {
        let mut running = Vec::new();
        for (id, Waiting { timer, watcher, .. }) in self.world.timers.clone() {
            let is_paused = watcher.is_some_and(|watcher| !self.is_active(watcher));
            if timer.state.is_some_and(|mode| mode != self.world.top()) {
                self.coverage.count("timer waits for its state");
            } else if is_paused && !timer.while_paused {
                self.coverage.count("timer waits for its subsystem");
            } else {
                self.coverage.count_if(is_paused, "timer outruns its paused subsystem");
                self.world.timers.get_mut(&id).unwrap().units_left -= units;
                running.push(id);
            }
        }
        let mut fired = Vec::new();
        while let Some(id) = self.next_due(&running) {
            let again = if fired.contains(&id) { " again in a tick" } else { "" };
            self.coverage.count(format!("timer fires{again}"));
            fired.push(id);
            let waiting = self.world.timers.get_mut(&id).unwrap();
            let timer = waiting.timer;
            waiting.units_left += timer.units;
            if !timer.repeats {
                self.world.timers.remove(&id);
            }
            match timer.owner {
                Some(owner) => _ = self.emit(owner, false, timer.ring),
                None => self.report.lines.push(Line::Rang(timer.ring)),
            }
        }
    }

    /// Pinned: the timer that has been due for longest fires first, and then the oldest.
    fn next_due(&mut self, running: &[TimerId]) -> Option<TimerId> {
        self.drop_ownerless_timers();
        let timers = self.world.timers.iter().map(|(&id, waiting)| (waiting.units_left, id));
        Some(timers.filter(|(left, id)| *left <= 0 && running.contains(id)).min()?.1)
    }

    /// The first watcher's handler takes every entity, and changes its `Hearts`. The second takes
    /// knights and stops odd rings. The third takes marked entities, and despawns them at ring 0.
    pub fn emit(&mut self, origin: EntityId, rises: bool, ring: i32) -> bool {
        if !self.world.contains(origin) {
            self.coverage.count("event to a dead entity");
            return false;
        }
        self.report.lines.push(Line::Rang(ring));
        let (mut rises, mut doomed, lineage) = (rises, Vec::new(), self.world.lineage(origin));
        for &id in &lineage {
            self.coverage.count_if(id != origin, "event rises");
            for (watcher, needs) in [None, Some(Kind::Knight), Some(Kind::Mark)].iter().enumerate()
            {
                if !needs.is_none_or(|kind| self.world.records[&id].has(kind))
                    || !self.is_listening(watcher)
                {
                    continue;
                }
                self.report.lines.push(Line::Reached { watcher, ring, id, origin });
                match watcher {
                    0 => self.borrow(id, Kind::Hearts, |data| bumped(data, 1)),
                    1 if ring % 2 == 1 => {
                        self.coverage
                            .count_if(rises && lineage.last() != Some(&id), "event stopped");
                        rises = false;
                    }
                    2 if ring == 0 => doomed.push(id),
                    _ => {}
                }
            }
            if !rises {
                break;
            }
        }
        self.despawn(&doomed);
        true
    }

    fn is_listening(&mut self, watcher: usize) -> bool {
        let is_removed = self.world.removed_handlers.contains(WATCHERS[watcher]);
        let is_active = self.is_active(watcher);
        self.coverage.count_if(is_removed && is_active, "handler removed");
        self.coverage.count_if(!is_removed && !is_active, "handler paused");
        is_active && !is_removed
    }
}
