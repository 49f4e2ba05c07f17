//! The model's state, and what each operation does to it.

use std::mem;

use super::coverage::Coverage;
use super::history::{Borrowed, History};
use super::hooks::HookCall;
use super::operation::{Edit, IDLE_TICKS, Operation, Outcome, Setup};
use super::record::{Kind, Value};
use super::scenes::SceneFile;
use super::world::World;
use crate::common::*;

pub struct Model {
    pub setup: Setup,
    pub world: World,
    pub history: Option<History>,
    /// Each queued edit, with the ids that it will spawn.
    pub queue: Vec<(Edit, Vec<EntityId>)>,
    pub hook_calls: Vec<HookCall>,
    save: World,
    snapshot: World,
    pub scene_file: SceneFile,
    pub scene: Vec<EntityId>,
    pub coverage: Coverage,
}

impl Model {
    pub fn new(setup: Setup) -> Self {
        Self {
            setup,
            world: World::default(),
            history: setup.history.then(History::default),
            queue: Vec::new(),
            hook_calls: Vec::new(),
            save: World::default(),
            snapshot: World::default(),
            scene_file: Vec::new(),
            scene: Vec::new(),
            coverage: Coverage::default(),
        }
    }

    pub fn take_hook_calls(&mut self) -> Vec<HookCall> {
        mem::take(&mut self.hook_calls)
    }

    pub fn run(&mut self, operation: &Operation) -> Vec<Outcome> {
        let outcomes = match operation {
            Operation::Tick(edits) => self.tick(edits),
            Operation::Emit(edits) => self.edit_through_queue(edits),
            Operation::Idle => (0..IDLE_TICKS).flat_map(|_| self.tick(&[])).collect(),
            _ => vec![self.call(operation)],
        };
        self.flush();
        // A call that is refused changes nothing, and so must leave no step.
        if !matches!(outcomes[..], [Outcome::Nothing | Outcome::DeadEntity | Outcome::ParentCycle])
        {
            self.coverage.count_operation(operation);
            self.note_borrows(operation);
        }
        outcomes
    }

    fn call(&mut self, operation: &Operation) -> Outcome {
        let Self { world, history, .. } = self;
        match (operation, history) {
            (Operation::Direct(edit), _) => return self.edit_directly(edit),
            (Operation::Take(id), _) => return self.take(*id),
            (Operation::SaveScene(ids), _) => return self.save_scene(ids),
            (Operation::SpawnScene(placement), _) => return self.spawn_scene(placement),
            (Operation::DespawnScene, _) => return self.despawn_trees(&self.scene.clone()),
            (Operation::Undo, Some(history)) => return history.undo(world).into(),
            (Operation::Redo, Some(history)) => return history.redo(world).into(),
            (Operation::BeginEdit(name), Some(history)) => {
                self.coverage.count_if(!history.groups.is_empty(), "nested group");
                history.begin_edit(name, world);
            }
            (Operation::EndEdit, Some(history)) => history.end_edit(world),
            (Operation::DiscardEdit, Some(history)) => {
                self.coverage.count_if(history.discard_edit(world), "change discarded");
            }
            (Operation::Save, _) => self.save = world.saved(),
            (Operation::Load, _) => *world = self.save.clone(),
            (Operation::Snapshot, _) => self.snapshot = world.clone(),
            (Operation::Restore, _) => *world = self.snapshot.clone(),
            _ => unreachable!("{operation:?} is no single call, or needs history"),
        }
        Outcome::Done
    }

    fn note_borrows(&mut self, operation: &Operation) {
        let Some(history) = &mut self.history else { return };
        match operation {
            // These count every value as changed, and the `Score` resource is always there.
            Operation::Load | Operation::Restore => history.borrowed = Borrowed::Yes,
            Operation::Direct(_)
            | Operation::Emit(_)
            | Operation::SpawnScene(_)
            | Operation::DespawnScene
                if history.borrowed == Borrowed::No =>
            {
                history.borrowed = Borrowed::Perhaps;
            }
            _ => {}
        }
    }

    fn tick(&mut self, edits: &[Edit]) -> Vec<Outcome> {
        if let Some(history) = &mut self.history {
            self.coverage.count_if(!history.groups.is_empty() && !edits.is_empty(), "grouped tick");
            history.end_step("edit", &self.world);
        }
        for record in self.world.records.values_mut().filter(|record| !record.has(Kind::Glow)) {
            if let Some(Value::A(a)) = record.values.get_mut(&Kind::A) {
                a.0 += 1;
            }
        }
        self.world.score += 1;
        let outcomes = self.edit_through_queue(edits);
        // The tick counts even if its queue had an error.
        self.world.ticks += 1;
        if let Some(history) = &mut self.history {
            history.end_step("tick", &self.world);
        }
        outcomes
    }

    /// Returns the new ids of each edit, and then the errors.
    fn edit_through_queue(&mut self, edits: &[Edit]) -> Vec<Outcome> {
        let mut outcomes: Vec<_> =
            edits.iter().map(|edit| Outcome::Spawned(self.enqueue(edit))).collect();
        outcomes.extend(self.flush());
        outcomes
    }
}
