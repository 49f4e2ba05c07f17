//! Asserts that the engine agrees with the model. The engine is on the left of each comparison.

use venus_ecs::States;

use super::driver::sorted;
use super::operation::{Report, UNIT};
use super::predict::Model;
use super::value::{Data, Kind, Plain, Scope, kinds, with_type};
use super::world::World;
use crate::common::*;
use crate::flow_types::*;

pub fn reports(mut actual: Report, mut expected: Report) {
    for position in 0..actual.lines.len().max(expected.lines.len()) {
        assert_eq!(actual.lines.get(position), expected.lines.get(position), "line {position}");
    }
    actual.hook_calls.sort();
    expected.hook_calls.sort();
    assert_eq!(actual.hook_calls, expected.hook_calls, "the hook calls differ");
}

pub fn worlds(engine: &Engine, model: &Model) {
    let world = &model.world;
    assert_eq!(sorted(engine.ids()), world.ids_where(|_| true), "the entities differ");
    for (&id, record) in &world.records {
        assert_eq!(engine.parent(id), record.parent, "the parent of {id}");
        for kind in kinds() {
            let data = with_type!(kind, T => engine.get::<T>(id).map(T::data));
            assert_eq!(data.map(without_dangling_id), record.get(kind), "the {kind:?} of {id}");
        }
    }

    let states = engine.resource::<States<Mode>>().unwrap();
    assert_eq!(*states.current(), world.top());
    assert_eq!(MODES.map(|it| states.contains(&it)), MODES.map(|it| world.states.contains(&it)));
    for &id in &world.started_timers {
        let units_left = engine.time_left(id).map(|seconds| (seconds / UNIT).round() as i32);
        assert_eq!(units_left, world.timers.get(&id).map(|it| it.units_left), "{id:?}");
    }
    assert_eq!(engine.resource::<Volume>().unwrap().0, model.volume, "the setting differs");
}

/// No entity ever has the generation 0.
fn without_dangling_id(data: Data) -> Data {
    match data {
        Data::Target(id) if id.to_string().ends_with("v0") => Data::Target(EntityId::NONE),
        _ => data,
    }
}

pub fn sources(engine: &Engine, world: &World) {
    for &target in world.records.keys().chain(world.dead.iter().rev().take(8)) {
        let expected = |relation| world.ids_where(|it| it.target(relation) == Some(target));
        assert_eq!(engine.sources::<Aims>(target), expected(Kind::Aims), "aiming at {target}");
        assert_eq!(engine.sources::<OwnedBy>(target), expected(Kind::OwnedBy), "owned by {target}");
    }
}
