//! The model's answer to each turn: when actions take effect, and what goes back in time.

use std::mem;

use super::edits::required_by;
use super::operation::{Action, Line, NewIds, Operation, Report, Setup, Transition, Turn};
use super::value::Value;
use super::world::{Record, World};
use crate::common::*;
use crate::flow_types::Mode;
use crate::model::coverage::{Coverage, variant_name};

#[derive(Clone, Copy, PartialEq)]
enum Caller {
    Loop,
    Handler,
    Watcher(usize),
}

pub struct Model {
    pub setup: Setup,
    pub world: World,
    // These two belong to the machine, so nothing takes them back.
    pub is_enabled: bool,
    pub volume: i32,
    save: World,
    snapshot: World,
    undo: Vec<World>,
    redo: Vec<World>,
    transitions: Vec<Transition>,
    pub new_ids: NewIds,
    pub report: Report,
    pub coverage: Coverage,
}

impl Model {
    pub fn new(setup: Setup) -> Self {
        let world = World { states: vec![Mode::Playing], ..World::default() };
        Self {
            setup,
            is_enabled: true,
            volume: 0,
            save: world.clone(),
            snapshot: world.clone(),
            world,
            undo: Vec::new(),
            redo: Vec::new(),
            transitions: Vec::new(),
            new_ids: NewIds::default(),
            report: Report::default(),
            coverage: Coverage::default(),
        }
    }

    pub fn new_id(&mut self) -> EntityId {
        self.new_ids.entities.pop_front().expect("the engine spawned an entity too")
    }

    pub fn run(&mut self, turn: &Turn, new_ids: NewIds) -> Report {
        self.new_ids = new_ids;
        match turn {
            Turn::Do(operations) => {
                self.undo.push(self.world.clone());
                self.redo.clear();
                for operation in operations {
                    self.coverage.count(variant_name(operation));
                    if !self.operate(operation) {
                        self.report.lines.push(Line::Failed);
                    }
                    self.drop_ownerless_timers();
                }
            }
            Turn::Undo | Turn::Redo => {
                let (from, to) = match turn {
                    Turn::Undo => (&mut self.undo, &mut self.redo),
                    _ => (&mut self.redo, &mut self.undo),
                };
                match from.pop() {
                    Some(world) => {
                        to.push(mem::replace(&mut self.world, world));
                        self.coverage.count(variant_name(turn));
                    }
                    None => self.report.lines.push(Line::Failed),
                }
            }
        }
        mem::take(&mut self.report)
    }

    /// Returns whether the call succeeds.
    fn operate(&mut self, operation: &Operation) -> bool {
        match operation {
            Operation::Act(action) => return self.act(action, Caller::Loop),
            Operation::Handle(script) => {
                self.run_script(script, Caller::Handler);
                return self.run_transitions();
            }
            Operation::Tick { units, scripts } => {
                self.enter_initial_state();
                self.run_timers(*units);
                for (watcher, script) in scripts.iter().enumerate() {
                    if self.is_active(watcher) {
                        self.look_for_changes(watcher);
                        self.run_script(script, Caller::Watcher(watcher));
                    }
                }
                self.clear_orphans();
                return self.run_transitions();
            }
            &Operation::SetParent(id, parent) => return self.set_parent(id, parent),
            &Operation::Duplicate(id) => return self.duplicate(id),
            &Operation::Take(id) if !self.world.contains(id) => return false,
            &Operation::Take(id) => self.despawn_only(&[id]),
            Operation::RetainAllBut(ids) => self.despawn_only(&self.alive(ids)),
            Operation::CopyAsScene(ids) => self.copy(&self.alive(ids), true),
            Operation::LoadLevel(values) => self.load_level(values),
            &Operation::SetEnabled(on) => self.is_enabled = on,
            &Operation::SetVolume(volume) => self.volume = volume,
            Operation::Save => self.save = self.world.clone(),
            Operation::Snapshot => self.snapshot = self.world.clone(),
            Operation::Restore => self.world = self.snapshot.clone(),
            Operation::Load => {
                self.world = self.save.clone();
                let lacking = self.world.ids_where(|record| {
                    record.cells.keys().flat_map(|&it| required_by(it)).any(|&it| !record.has(it))
                });
                self.coverage.count_if(!lacking.is_empty(), "save lacks a requirement");
            }
        }
        true
    }

    fn alive(&self, ids: &[EntityId]) -> Vec<EntityId> {
        self.world.records.keys().copied().filter(|id| ids.contains(id)).collect()
    }

    /// A level keeps the states and the removed handlers. It ends the timers, and runs no hooks.
    fn load_level(&mut self, values: &[Value]) {
        let World { states, has_entered, removed_handlers, started_timers, .. } =
            mem::take(&mut self.world);
        self.world =
            World { states, has_entered, removed_handlers, started_timers, ..World::default() };
        let (id, mut record) = (self.new_id(), Record::default());
        self.fill(&mut record, values, "Level");
        self.world.records.insert(id, record);
    }

    fn run_script(&mut self, script: &[Action], caller: Caller) {
        let mut queued = Vec::new();
        for action in script {
            match action {
                Action::Transition(transition) => self.transitions.push(*transition),
                Action::Spawn(..)
                | Action::Add(..)
                | Action::Remove(..)
                | Action::Despawn(_)
                | Action::Emit { .. } => queued.push(action),
                _ => _ = self.act(action, caller),
            }
        }
        // So a watcher sees what it has queued, but not what it has written itself.
        if let Caller::Watcher(watcher) = caller {
            self.remember(watcher);
        }
        for action in queued {
            self.act(action, caller);
        }
    }

    fn run_transitions(&mut self) -> bool {
        let mut succeeded = true;
        for transition in mem::take(&mut self.transitions) {
            succeeded &= self.transition(transition);
        }
        succeeded
    }

    fn act(&mut self, action: &Action, caller: Caller) -> bool {
        let (name, watcher) = match caller {
            Caller::Loop => ("loop", None),
            Caller::Handler => ("handler", None),
            Caller::Watcher(watcher) => ("subsystem", Some(watcher)),
        };
        match *action {
            Action::Write(write) => {
                let has_changed = self.write(write);
                self.coverage.count_if(has_changed, &format!("{name} {}", variant_name(&write)));
            }
            Action::StartTimer(timer) => self.start_timer(timer, watcher),
            Action::CancelTimer(id) => self.cancel_timer(id),
            Action::RemoveHandler(name) => _ = self.world.removed_handlers.insert(name),
            Action::RestoreHandler(name) => _ = self.world.removed_handlers.remove(name),
            Action::Spawn(form, ref values) => self.spawn(form, values),
            Action::Add(id, value) => return self.add(id, value),
            Action::Remove(id, kind) => return self.remove(id, kind),
            Action::Despawn(id) if !self.world.contains(id) => return false,
            Action::Despawn(id) => self.despawn(&[id]),
            Action::Emit { target, rises, ring } => return self.emit(target, rises, ring),
            Action::Transition(transition) => return self.transition(transition),
        }
        true
    }
}
