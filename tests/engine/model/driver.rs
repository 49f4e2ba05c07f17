//! Runs each operation on the real engine.

use std::cell::RefCell;
use std::mem;
use std::rc::Rc;

use super::hooks::{HOOKS, Hook, HookCall, Moment};
use super::operation::{Edit, IDLE_TICKS, Operation, Outcome, Placement, Setup};
use super::prefabs;
use super::record::{Kind, Record, Value, with_component};
use crate::common::*;

pub struct Driver {
    pub engine: Engine,
    pub hook_calls: Rc<RefCell<Vec<HookCall>>>,
    save: String,
    snapshot: Snapshot,
    scene_file: String,
    scene: Scene,
}

impl Driver {
    pub fn new(setup: Setup) -> Self {
        let (mut engine, hook_calls) = (Engine::new(), Rc::default());
        engine.insert_resource(Score(0));
        engine.define_prefab("base", prefabs::base()).unwrap();
        engine.define_prefabs(prefabs::DERIVED).unwrap();
        engine.add_subsystem(Script::default()).unwrap();
        if setup.hooks {
            let watcher = |hooks| Watcher { hooks, setup, calls: Rc::clone(&hook_calls) };
            // They are added in reverse, since hooks go by their subsystem's place in the schedule.
            let second = Options::new().named("second").layers(0..=1);
            engine.add_subsystem_with(watcher(&HOOKS[2..]), second).unwrap();
            let first = Options::new().named("first").before("second");
            engine.add_subsystem_with(watcher(&HOOKS[..2]), first).unwrap();
        }
        if setup.history {
            engine.start_history(usize::MAX);
        }
        Self {
            save: engine.serialize().unwrap(),
            snapshot: engine.snapshot(),
            scene_file: engine.serialize_scene([]).unwrap(),
            scene: Scene::default(),
            engine,
            hook_calls,
        }
    }

    pub fn run(&mut self, operation: &Operation) -> Vec<Outcome> {
        let engine = &mut self.engine;
        match operation {
            Operation::Direct(edit) => return outcomes(edit_directly(engine, edit)),
            Operation::Tick(edits) => return self.tick(edits),
            Operation::Emit(edits) => {
                let result = engine.emit(edits.clone());
                return self.queue_outcomes(result);
            }
            Operation::Idle => return (0..IDLE_TICKS).flat_map(|_| self.tick(&[])).collect(),
            Operation::Take(id) => {
                let taken = engine.take(*id).map(|bucket| Record::of_bucket(&bucket));
                return vec![taken.map_or(Outcome::Nothing, Outcome::Taken)];
            }
            Operation::SaveScene(ids) => return outcomes(self.save_scene(ids)),
            Operation::SpawnScene(placement) => return outcomes(self.spawn_scene(placement)),
            Operation::Undo => return vec![engine.undo().into()],
            Operation::Redo => return vec![engine.redo().into()],
            Operation::DespawnScene => engine.despawn_scene(&self.scene),
            Operation::Save => self.save = engine.serialize().unwrap(),
            Operation::Load => engine.deserialize(&self.save).unwrap(),
            Operation::Snapshot => engine.snapshot_into(&mut self.snapshot),
            Operation::Restore => engine.restore(&self.snapshot),
            Operation::BeginEdit(name) => engine.begin_edit(name),
            Operation::EndEdit => engine.end_edit(),
            Operation::DiscardEdit => engine.discard_edit(),
        }
        vec![Outcome::Done]
    }

    fn tick(&mut self, edits: &[Edit]) -> Vec<Outcome> {
        self.engine.subsystem_mut::<Script>().unwrap().edits = edits.to_vec();
        let result = self.engine.step(0.1);
        self.queue_outcomes(result)
    }

    fn queue_outcomes(&mut self, result: Result<(), Error>) -> Vec<Outcome> {
        let mut outcomes = mem::take(&mut self.engine.subsystem_mut::<Script>().unwrap().outcomes);
        if let Err(error) = result {
            outcomes.extend(refusals(error));
        }
        outcomes
    }

    fn save_scene(&mut self, ids: &[EntityId]) -> Result<Outcome, Error> {
        self.scene_file = self.engine.serialize_scene(ids.iter().copied())?;
        Ok(Outcome::Done)
    }

    fn spawn_scene(&mut self, placement: &Placement) -> Result<Outcome, Error> {
        let mut options = SceneOptions::new();
        if let Some(layer) = placement.layer {
            options = options.on_layer(layer);
        }
        if let Some((name, id)) = placement.bind {
            options = options.bind(name, id);
        }
        if placement.adopt_a {
            options = options.adopt::<A>();
        }
        if let Some(kept) = &placement.replace_all_but {
            options = options.replace_all_but(kept.iter().copied());
        }
        self.scene = self.engine.spawn_scene_with(&self.scene_file, &options)?;
        Ok(Outcome::Spawned(self.scene.ids().to_vec()))
    }
}

fn outcomes(result: Result<Outcome, Error>) -> Vec<Outcome> {
    result.map_or_else(refusals, |outcome| vec![outcome])
}

fn refusals(error: Error) -> Vec<Outcome> {
    match error {
        Error::DeadEntity { .. } => vec![Outcome::DeadEntity],
        Error::MissingComponent { .. } => vec![Outcome::MissingComponent],
        Error::ParentCycle { .. } => vec![Outcome::ParentCycle],
        Error::Several { errors, .. } => errors.into_iter().flat_map(refusals).collect(),
        error => panic!("no operation should fail with: {error}"),
    }
}

/// Spawns a record on the `Engine` or the `Tick`. Tuples take another path than buckets do.
macro_rules! spawn {
    ($on:expr, $record:expr) => {{
        let values: Vec<_> = $record.values.values().copied().collect();
        let id = match (&values[..], &$record.name) {
            (&[Value::A(a)], None) => $on.spawn_on($record.layer, a),
            (&[Value::A(a), Value::Point(point)], None) => $on.spawn_on($record.layer, (point, a)),
            (&[Value::A(a), Value::Glow(glow)], None) => $on.spawn_on($record.layer, (a, glow)),
            _ => $on.spawn($record.to_bucket()),
        };
        if $record.parent.is_some() {
            // Either entity may be dead. The comparison of the worlds shows whether the link was made.
            _ = $on.set_parent(id, $record.parent);
        }
        vec![id]
    }};
}

macro_rules! spawn_batch {
    ($on:expr, $layer:expr, $values:expr, $sparse:expr) => {
        match $sparse {
            Some(sparse) => $on.spawn_batch_on($layer, $values.iter().map(|&a| (a, sparse))),
            None => $on.spawn_batch_on($layer, $values.iter().copied()),
        }
    };
}

fn edit_directly(engine: &mut Engine, edit: &Edit) -> Result<Outcome, Error> {
    match edit.clone() {
        Edit::Spawn(record) => return Ok(Outcome::Spawned(spawn!(engine, record))),
        Edit::SpawnBatch(layer, values, sparse) => {
            return Ok(Outcome::Spawned(spawn_batch!(engine, layer, values, sparse)));
        }
        Edit::SpawnPrefab(instance) => {
            return Ok(Outcome::Spawned(vec![engine.spawn_prefab(instance.to_prefab())?]));
        }
        Edit::Clone(id) => return Ok(Outcome::Spawned(vec![engine.clone_entity(id)?])),
        Edit::Despawn(id) => return Ok(engine.despawn(id).into()),
        Edit::Remove(id, kind) => {
            let removed = match kind {
                Kind::A => engine.remove(id).map(Value::A),
                Kind::Link => engine.remove(id).map(Value::Link),
                Kind::Point => engine.remove(id).map(Value::Point),
                Kind::Glow => engine.remove(id).map(Value::Glow),
                Kind::Sparse => engine.remove(id).map(Value::Sparse),
                Kind::Managed => engine.remove(id).map(Value::Managed),
            };
            return Ok(removed.map_or(Outcome::Nothing, Outcome::Removed));
        }
        Edit::Add(id, value) => {
            with_component!(value, |component| _ = engine.add(id, component)?)
        }
        Edit::SetLayer(id, layer) => engine.set_layer(id, layer)?,
        Edit::SetName(id, name) => engine.set_name(id, name)?,
        Edit::SetParent(id, parent) => engine.set_parent(id, parent)?,
        Edit::ClearLayer(layer) => engine.clear_layer(layer),
        Edit::Retain(kept) => engine.retain(|entity| kept.contains(&entity.id())),
    }
    Ok(Outcome::Done)
}

/// Queues an edit, and returns its new ids.
fn enqueue(tick: &mut Tick, edit: Edit) -> Vec<EntityId> {
    match edit {
        Edit::Spawn(record) => return spawn!(tick, record),
        Edit::SpawnBatch(layer, values, sparse) => {
            return spawn_batch!(tick, layer, values, sparse);
        }
        Edit::SpawnPrefab(instance) => {
            return vec![tick.spawn_prefab(instance.to_prefab()).unwrap()];
        }
        Edit::Clone(id) => return vec![tick.clone_entity(id)],
        Edit::Despawn(id) => _ = tick.despawn(id),
        Edit::Add(id, value) => with_component!(value, |component| tick.add(id, component)),
        Edit::Remove(id, Kind::A) => tick.remove::<A>(id),
        Edit::Remove(id, Kind::Link) => tick.remove::<Link>(id),
        Edit::Remove(id, Kind::Point) => tick.remove::<Point>(id),
        Edit::Remove(id, Kind::Glow) => tick.remove::<Glow>(id),
        Edit::Remove(id, Kind::Sparse) => tick.remove::<Sparse>(id),
        Edit::Remove(id, Kind::Managed) => tick.remove::<Managed>(id),
        Edit::SetLayer(id, layer) => tick.set_layer(id, layer),
        Edit::SetName(id, name) => tick.set_name(id, name),
        Edit::SetParent(id, parent) => tick.set_parent(id, parent),
        Edit::ClearLayer(layer) => tick.clear_layer(layer),
        Edit::Retain(kept) => tick.retain(move |entity| kept.contains(&entity.id())),
    }
    Vec::new()
}

/// The subsystem behind `Operation::Tick` and `Operation::Emit`.
#[derive(Default)]
struct Script {
    edits: Vec<Edit>,
    outcomes: Vec<Outcome>,
}

impl Script {
    fn enqueue_all(&mut self, edits: Vec<Edit>, tick: &mut Tick) -> Result<()> {
        self.outcomes.extend(edits.into_iter().map(|edit| Outcome::Spawned(enqueue(tick, edit))));
        Ok(())
    }
}

impl Subsystem for Script {
    fn requirements(&self) -> Requirements {
        Requirements::group::<A>().without::<Glow>()
    }

    fn init(&mut self, init: &mut Init<Self>) -> Result<()> {
        init.on(|own, edits: &Vec<Edit>, _, tick| own.enqueue_all(edits.clone(), tick));
        Ok(())
    }

    fn step(&mut self, group: &mut Group, _: &mut Tick) -> Result<()> {
        for a in group.query_mut::<&mut A>() {
            a.0 += 1;
        }
        Ok(())
    }

    fn end(&mut self, _: &mut Entities, tick: &mut Tick) -> Result<()> {
        tick.resource_mut::<Score>()?.0 += 1;
        let edits = mem::take(&mut self.edits);
        self.enqueue_all(edits, tick)
    }
}

/// A subsystem that logs the calls of its hooks, and queues their reactions.
struct Watcher {
    hooks: &'static [Hook],
    setup: Setup,
    calls: Rc<RefCell<Vec<HookCall>>>,
}

impl Subsystem for Watcher {
    fn init(&mut self, init: &mut Init<Self>) -> Result<()> {
        for &hook in self.hooks {
            let handler = |moment| {
                move |own: &mut Self, id, entities: &mut Entities, tick: &mut Tick| {
                    let entity = entities.entity(id).context("the entity is dead")?;
                    let record = Record::of_entity(entity, entities.parent(id));
                    let call = HookCall { hook, moment, id, record, world_len: entities.len() };
                    for edit in call.reaction(own.setup.parents) {
                        enqueue(tick, edit);
                    }
                    own.calls.borrow_mut().push(call);
                    Ok(())
                }
            };
            init.on_enter(hook.requirements(), handler(Moment::Enter));
            init.on_exit(hook.requirements(), handler(Moment::Exit));
        }
        Ok(())
    }
}
