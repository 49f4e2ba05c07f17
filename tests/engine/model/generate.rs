//! Picks random operations that suit the model's present state.

use fastrand::Rng;

use super::operation::{Edit, Operation, Placement, Setup};
use super::predict::Model;
use super::prefabs::PrefabInstance;
use super::record::{Record, Value};
use super::world::World;
use crate::common::*;

const NAMES: [&str; 3] = ["hero", "door", "boss"];

/// A larger world is cut down, which keeps the test quick.
const MAX_ENTITIES: usize = 30;

pub struct Generator {
    rng: Rng,
    setup: Setup,
    /// The entities that are alive, and those that the queue will have spawned by the next edit.
    targets: Vec<EntityId>,
    is_travelling: bool,
}

impl Generator {
    pub fn new(seed: u64, setup: Setup) -> Self {
        Self { rng: Rng::with_seed(seed), setup, targets: Vec::new(), is_travelling: false }
    }

    pub fn operation(&mut self, model: &Model) -> Operation {
        let world = &model.world;
        self.targets = world.order();
        if let Some(history) = &model.history
            && let Some(operation) = self.history_operation(!history.groups.is_empty())
        {
            return operation;
        }
        if self.targets.len() > MAX_ENTITIES {
            return Operation::Direct(Edit::Retain(self.subset(50)));
        }
        match self.rng.u8(..200) {
            0..88 => Operation::Direct(self.edit(world)),
            88..124 => Operation::Tick(self.queued_edits(world)),
            124..140 => Operation::Emit(self.queued_edits(world)),
            140 => Operation::Idle,
            141..156 => Operation::Take(self.id(world)),
            156..162 => Operation::Save,
            162..165 => Operation::Load,
            165..171 => Operation::Snapshot,
            171..174 => Operation::Restore,
            174..184 => {
                let mut ids = self.subset(60);
                ids.push(self.id(world));
                self.rng.shuffle(&mut ids);
                Operation::SaveScene(ids)
            }
            184..197 => Operation::SpawnScene(self.placement(world)),
            _ => Operation::DespawnScene,
        }
    }

    /// Undo and redo come in runs, and never inside a group, where the manual promises nothing.
    fn history_operation(&mut self, is_in_group: bool) -> Option<Operation> {
        self.is_travelling =
            !is_in_group && self.rng.u8(..100) < if self.is_travelling { 70 } else { 7 };
        if self.is_travelling {
            return Some(if self.rng.u8(..5) < 3 { Operation::Undo } else { Operation::Redo });
        }
        match self.rng.u8(..100) {
            0..5 => Some(Operation::BeginEdit(if self.rng.bool() { "drag" } else { "paint" })),
            5..8 => Some(Operation::DiscardEdit),
            8..30 if is_in_group => Some(Operation::EndEdit),
            _ => None,
        }
    }

    fn queued_edits(&mut self, world: &World) -> Vec<Edit> {
        let mut ids = world.ids.clone();
        let mut edits = Vec::new();
        for _ in 0..self.rng.u8(..6) {
            let edit = self.edit(world);
            self.targets.extend(ids.allocate_many(edit.new_ids()));
            edits.push(edit);
        }
        edits
    }

    fn edit(&mut self, world: &World) -> Edit {
        let id = self.id(world);
        match self.rng.u8(..if self.setup.parents { 100 } else { 80 }) {
            0..16 => Edit::Spawn(self.record(world)),
            16..19 => {
                let values = (0..self.rng.u8(..11)).map(|_| A(self.number())).collect();
                Edit::SpawnBatch(self.layer(), values, self.maybe(|this| Sparse(this.number())))
            }
            19..24 => Edit::SpawnPrefab(PrefabInstance {
                is_derived: self.rng.bool(),
                layer: self.maybe(Self::layer),
                a: self.maybe(|this| A(this.number())),
                x: self.maybe(|this| this.number() as f32),
            }),
            24..29 => Edit::Clone(id),
            29..39 => Edit::Despawn(id),
            39..57 => Edit::Add(id, self.value(world)),
            57..67 => Edit::Remove(id, self.value(world).kind()),
            67..73 => Edit::SetLayer(id, self.layer()),
            73..78 => Edit::SetName(id, self.maybe(Self::name).unwrap_or("")),
            78 => Edit::ClearLayer(self.layer()),
            79 => Edit::Retain(self.subset(80)),
            80..82 => Edit::SetParent(id, None),
            82..85 => Edit::SetParent(id, self.rng.choice(world.tree(id))),
            _ => Edit::SetParent(id, Some(self.id(world))),
        }
    }

    fn placement(&mut self, world: &World) -> Placement {
        Placement {
            layer: self.maybe(Self::layer),
            bind: self.maybe(|this| (this.name(), this.id(world))),
            adopt_a: self.rng.u8(..4) > 0,
            replace_all_but: (self.rng.u8(..4) == 0).then(|| self.subset(30)),
        }
    }

    fn record(&mut self, world: &World) -> Record {
        let values: Vec<_> = (0..self.rng.u8(..5)).map(|_| self.value(world)).collect();
        let name = self.maybe(Self::name).map(String::from);
        let parent = self.maybe(|this| this.id(world)).filter(|_| self.setup.parents);
        Record { name, parent, ..Record::new(self.layer(), values) }
    }

    fn value(&mut self, world: &World) -> Value {
        let number = self.number();
        match self.rng.u8(..10) {
            0..3 => Value::A(A(number)),
            3..5 => Value::Link(Link(self.id(world))),
            5..7 => Value::Point(Point { x: number as f32, y: 0.5 }),
            7 => Value::Glow(Glow(number)),
            8 => Value::Sparse(Sparse(number)),
            _ => Value::Managed(Managed(number)),
        }
    }

    /// Returns a live or pending id, or sometimes a dead one.
    fn id(&mut self, world: &World) -> EntityId {
        let id = match self.rng.u8(..10) {
            0 => self.rng.choice(world.ids.dead()),
            _ => self.rng.choice(&self.targets).copied(),
        };
        id.unwrap_or(EntityId::NONE)
    }

    fn subset(&mut self, percent: u8) -> Vec<EntityId> {
        self.targets.iter().copied().filter(|_| self.rng.u8(..100) < percent).collect()
    }

    /// Returns one of a few layers, so that tables have several rows, or sometimes a new one.
    fn layer(&mut self) -> i32 {
        if self.rng.u8(..8) == 0 { self.rng.i32(-1000..1000) } else { self.rng.i32(-1..2) }
    }

    fn name(&mut self) -> &'static str {
        NAMES[self.rng.u8(..3) as usize]
    }

    fn number(&mut self) -> i32 {
        self.rng.i32(0..1000)
    }

    fn maybe<T>(&mut self, make: impl FnOnce(&mut Self) -> T) -> Option<T> {
        self.rng.bool().then(|| make(self))
    }
}
