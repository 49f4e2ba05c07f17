//! Runs each turn on the engine.

use std::mem;

use super::calls::{Shared, direct, level};
use super::operation::{Line, NewIds, Operation, Report, Setup, Turn, UNIT, WATCHERS};
use super::subsystems::{self, Script};
use crate::common::*;
use crate::flow_types::Volume;

pub struct Driver {
    pub engine: Engine,
    setup: Setup,
    shared: Shared,
    save: String,
    snapshot: Snapshot,
}

impl Driver {
    pub fn new(setup: Setup) -> Self {
        let shared = Shared::default();
        let mut engine = subsystems::engine(setup, &shared).unwrap();
        if setup.history {
            engine.start_history(usize::MAX);
        }
        Self {
            save: engine.serialize().unwrap(),
            snapshot: engine.snapshot(),
            engine,
            setup,
            shared,
        }
    }

    pub fn run(&mut self, turn: &Turn) -> (Report, NewIds) {
        let note = |shared: &Shared, succeeded: bool| {
            if !succeeded {
                shared.log(Line::Failed);
            }
        };
        match turn {
            Turn::Undo => note(&self.shared, self.engine.undo()),
            Turn::Redo => note(&self.shared, self.engine.redo()),
            Turn::Do(operations) => {
                self.engine.begin_edit("turn");
                for operation in operations {
                    let succeeded = self.operate(operation).unwrap();
                    note(&self.shared, succeeded);
                }
                // This makes the turn an undo step even if nothing else has changed.
                self.engine.insert_resource(Score(0));
                self.engine.end_edit();
            }
        }
        let mut notes = self.shared.0.borrow_mut();
        (mem::take(&mut notes.report), mem::take(&mut notes.new_ids))
    }

    fn operate(&mut self, operation: &Operation) -> Result<bool> {
        let Self { engine, shared, .. } = self;
        match *operation {
            Operation::Act(ref action) => return direct(engine, action, shared),
            Operation::Handle(ref script) => {
                return Ok(engine.emit(Script(script.clone())).is_ok());
            }
            Operation::Tick { units, ref scripts } => {
                shared.0.borrow_mut().scripts = scripts.clone();
                return Ok(engine.step(units as f32 * UNIT).is_ok());
            }
            Operation::SetParent(id, parent) => return Ok(engine.set_parent(id, parent).is_ok()),
            Operation::Take(id) => return Ok(engine.take(id).is_some()),
            Operation::Duplicate(id) => {
                let old: Vec<_> = engine.ids().collect();
                let Ok(root) = engine.duplicate(id) else { return Ok(false) };
                shared.spawned([root]);
                shared.spawned(sorted(engine.ids().filter(|id| *id != root && !old.contains(id))));
            }
            Operation::RetainAllBut(ref ids) => engine.retain(|entity| !ids.contains(&entity.id())),
            Operation::CopyAsScene(ref ids) => {
                let text = engine.serialize_scene(engine.ids().filter(|id| ids.contains(id)))?;
                shared.spawned(sorted(engine.spawn_scene(&text)?.ids().iter().copied()));
            }
            Operation::LoadLevel(ref values) => {
                engine.deserialize(&level(values))?;
                shared.spawned(engine.ids());
            }
            Operation::SetEnabled(on) => engine.set_enabled(WATCHERS[0], on)?,
            Operation::SetVolume(volume) => engine.resource_mut::<Volume>()?.0 = volume,
            Operation::Save => {
                self.save = engine.serialize()?;
                assert!(!self.save.contains("volume"), "a setting was saved");
            }
            Operation::Load => self.load()?,
            Operation::Snapshot => engine.snapshot_into(&mut self.snapshot),
            Operation::Restore => engine.restore(&self.snapshot),
        }
        Ok(true)
    }

    /// Unless there is a history to keep, this loads into a new engine.
    fn load(&mut self) -> Result<()> {
        if !self.setup.history {
            let old = mem::replace(&mut self.engine, subsystems::engine(self.setup, &self.shared)?);
            self.engine.insert_setting(*old.resource::<Volume>()?);
            self.engine.set_enabled(WATCHERS[0], old.is_enabled(WATCHERS[0])?)?;
        }
        Ok(self.engine.deserialize(&self.save)?)
    }
}

pub fn sorted(ids: impl Iterator<Item = EntityId>) -> Vec<EntityId> {
    let mut ids: Vec<_> = ids.collect();
    ids.sort();
    ids
}
