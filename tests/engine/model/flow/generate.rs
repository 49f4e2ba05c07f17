//! Makes random turns that suit the model's world.

use fastrand::Rng;

use super::operation::{
    Action, Form, HOOKS, Operation, Setup, Timer, Transition, Turn, WATCHERS, Write,
};
use super::value::{Data, Kind, NUMBERS, RELATIONS, Value, kinds};
use super::world::{Record, World};
use crate::common::*;
use crate::flow_types::{MODES, Mode};

/// Above this many entities, fewer are spawned.
const CROWD: usize = 30;

pub struct Generator {
    rng: Rng,
    setup: Setup,
    has_undone: bool,
}

impl Generator {
    pub fn new(seed: u64, setup: Setup) -> Self {
        Self { rng: Rng::with_seed(seed), setup, has_undone: false }
    }

    pub fn turn(&mut self, world: &World) -> Turn {
        let turn = match self.rng.u8(..100) {
            0..30 if self.has_undone => Turn::Redo,
            30..60 if self.has_undone => Turn::Undo,
            _ if self.setup.history && self.one_in(12) => Turn::Undo,
            _ if world.records.is_empty() => {
                Turn::Do(vec![Operation::Act(Action::Spawn(Form::Boxed, Vec::new()))])
            }
            98.. if world.records.len() > CROWD / 2 => Turn::Do(self.long_pause(world)),
            // Ids from before a load or a restore may name other entities afterwards.
            60..70 => Turn::Do(vec![self.time_travel()]),
            _ => Turn::Do(self.several(1..=3, |this| this.operation(world))),
        };
        self.has_undone = !matches!(turn, Turn::Do(_));
        turn
    }

    fn one_in(&mut self, count: u8) -> bool {
        self.rng.u8(..count) == 0
    }

    fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.rng.usize(..items.len())]
    }

    fn several<T>(
        &mut self,
        count: std::ops::RangeInclusive<u8>,
        mut make: impl FnMut(&mut Self) -> T,
    ) -> Vec<T> {
        (0..self.rng.u8(count)).map(|_| make(self)).collect()
    }

    fn time_travel(&mut self) -> Operation {
        match self.rng.u8(..15) {
            0 => Operation::LoadLevel(self.numbers()),
            1..8 => Operation::Load,
            _ => Operation::Restore,
        }
    }

    /// Changes every `Hearts` in many ticks, while the first watcher is disabled.
    fn long_pause(&mut self, world: &World) -> Vec<Operation> {
        let mut operations = vec![Operation::SetEnabled(false)];
        for _ in 0..100 {
            operations.push(Operation::Act(Action::Write(Write::QueryMut(1))));
            if self.one_in(4) {
                let (id, kind) = (self.id(world), self.pick(&[Kind::Hearts, Kind::Mark]));
                let add = Action::Add(id, self.value(world, kind));
                operations.push(Operation::Act(if self.rng.bool() {
                    add
                } else {
                    Action::Remove(id, kind)
                }));
            }
            operations.push(Operation::Tick { units: 0, scripts: Default::default() });
        }
        operations.push(Operation::SetEnabled(true));
        operations
    }

    fn operation(&mut self, world: &World) -> Operation {
        let has_room = world.records.len() < CROWD;
        match self.rng.u8(..100) {
            0..25 => {
                let scripts = [(); 3].map(|()| self.several(0..=2, |this| this.action(world)));
                Operation::Tick { units: self.rng.i32(0..=4), scripts }
            }
            25..35 => Operation::Handle(self.several(1..=4, |this| this.action(world))),
            35..45 => {
                let parent = self.id_where(world, |record| record.has(Kind::OwnedBy));
                Operation::SetParent(self.id(world), parent)
            }
            45..49 if has_room => Operation::Duplicate(self.id(world)),
            49..52 if has_room => {
                Operation::CopyAsScene(self.several(1..=6, |this| this.id(world)))
            }
            52..54 if has_room => Operation::Act(Action::Spawn(Form::Level, self.numbers())),
            54..56 => Operation::Take(self.owner(world)),
            56 => Operation::RetainAllBut(self.several(1..=4, |this| this.id(world))),
            57..60 => Operation::SetEnabled(!self.one_in(3)),
            60 => Operation::SetVolume(self.rng.i32(..)),
            61..66 => Operation::Save,
            66..71 => Operation::Snapshot,
            _ => Operation::Act(self.action(world)),
        }
    }

    fn action(&mut self, world: &World) -> Action {
        let (id, kind) = (self.id(world), self.kind());
        match self.rng.u8(..100) {
            0..16 if world.records.len() < CROWD => self.spawn(world),
            0..20 => Action::Despawn(self.owner(world)),
            20..34 => Action::Add(id, self.value(world, kind)),
            34..44 => Action::Remove(id, kind),
            44..68 => Action::Write(self.write(world)),
            68..76 => Action::StartTimer(self.timer(world)),
            76..80 if !world.started_timers.is_empty() => {
                let waiting = self.rng.choice(world.timers.keys()).filter(|_| !self.one_in(4));
                Action::CancelTimer(waiting.copied().unwrap_or(self.pick(&world.started_timers)))
            }
            80..82 => Action::RemoveHandler(self.handler()),
            82..87 => Action::RestoreHandler(self.handler()),
            87..92 => {
                let mode = if self.rng.bool() { Mode::Playing } else { self.pick(&MODES) };
                let (set, push) = (Transition::Set(mode), Transition::Push(mode));
                let pop = Transition::Pop;
                Action::Transition(self.pick(&[set, push, push, pop, pop, Transition::Reset(mode)]))
            }
            _ => {
                let target = self.id_where(world, |record| record.parent.is_some());
                Action::Emit { target, rises: !self.one_in(4), ring: self.rng.i32(0..10) }
            }
        }
    }

    fn spawn(&mut self, world: &World) -> Action {
        let form = self.pick(&[Form::Boxed, Form::Tuple, Form::Batch, Form::Prefab]);
        let kinds: Vec<_> = match form {
            Form::Boxed => kinds().filter(|_| self.one_in(3)).collect(),
            Form::Prefab => return Action::Spawn(form, self.numbers()),
            _ => match self.kind() {
                Kind::Mark => vec![Kind::Knight, Kind::Mark],
                kind => vec![kind, Kind::Mark],
            },
        };
        Action::Spawn(form, kinds.into_iter().map(|kind| self.value(world, kind)).collect())
    }

    fn write(&mut self, world: &World) -> Write {
        let step = self.rng.i32(1..=4);
        match self.rng.u8(..8) {
            0 => Write::QueryMut(step),
            1 => Write::SparseQueryMut(step),
            2 => Write::SlicesMut(step),
            3 => Write::Queries(step),
            4 => {
                let links =
                    world.records.values().flat_map(|it| RELATIONS.map(|kind| it.target(kind)));
                let targets: Vec<_> = links.flatten().filter(|&id| id != EntityId::NONE).collect();
                Write::Retarget(self.rng.choice(targets).unwrap_or(self.id(world)), self.id(world))
            }
            _ => {
                let kind = self.kind();
                Write::Set(self.id(world), self.value(world, kind))
            }
        }
    }

    fn timer(&mut self, world: &World) -> Timer {
        let repeats = self.one_in(3);
        Timer {
            units: self.rng.i32(i32::from(repeats)..12),
            ring: self.rng.i32(0..10),
            repeats,
            while_paused: self.one_in(3),
            owner: self.rng.bool().then(|| self.id(world)),
            state: self.one_in(3).then(|| self.pick(&MODES)),
        }
    }

    fn handler(&mut self) -> &'static str {
        if self.setup.hooks && self.one_in(4) { HOOKS } else { self.pick(&WATCHERS) }
    }

    /// Returns a live entity, or sometimes one that has just died.
    fn id(&mut self, world: &World) -> EntityId {
        match world.dead.last() {
            Some(&id) if self.one_in(16) => id,
            _ => *self.rng.choice(world.records.keys()).unwrap(),
        }
    }

    /// Mostly returns one of the entities that `accept` picks, so that rare shapes come about.
    fn id_where(&mut self, world: &World, accept: impl Fn(&Record) -> bool) -> EntityId {
        let picked = self.rng.choice(world.ids_where(accept)).filter(|_| !self.one_in(3));
        picked.unwrap_or_else(|| self.id(world))
    }

    /// Mostly returns an entity that owns another.
    fn owner(&mut self, world: &World) -> EntityId {
        let owned = world.records.get(&self.id_where(world, |it| it.has(Kind::OwnedBy)));
        let owner = owned.and_then(|record| record.target(Kind::OwnedBy));
        owner.filter(|&owner| owner != EntityId::NONE).unwrap_or_else(|| self.id(world))
    }

    fn kind(&mut self) -> Kind {
        self.pick(&kinds().chain([Kind::Hearts, Kind::Aims, Kind::OwnedBy]).collect::<Vec<_>>())
    }

    fn value(&mut self, world: &World, kind: Kind) -> Value {
        let data = match kind {
            Kind::Aims | Kind::OwnedBy => Data::Target(self.id(world)),
            Kind::Scope => Data::Mode(self.pick(&MODES)),
            _ => Data::Number(self.rng.i32(0..4)),
        };
        (kind, data)
    }

    fn numbers(&mut self) -> Vec<Value> {
        let kinds: Vec<_> = NUMBERS.into_iter().filter(|_| self.one_in(3)).collect();
        kinds.into_iter().map(|kind| (kind, Data::Number(self.rng.i32(1..4)))).collect()
    }
}
