//! Asserts that the engine shows what the model predicts.

use super::history::History;
use super::record::{Record, Value};
use super::world::World;
use crate::common::*;

pub fn worlds(engine: &Engine, world: &World) {
    assert_eq!(engine.ids().collect::<Vec<_>>(), world.order(), "the iteration order differs");
    assert_eq!(engine.len(), world.records.len());
    for (&id, record) in &world.records {
        let found = Record::of_entity(engine.entity(id).unwrap(), engine.parent(id));
        assert_eq!(found, *record, "{id} differs");
        assert_eq!(engine.children(id).collect::<Vec<_>>(), world.children(id), "children of {id}");
        if let Some(name) = &record.name {
            let lowest = world.records.iter().find(|(_, other)| other.name == record.name);
            assert_eq!(engine.find(name), lowest.map(|(&id, _)| id), "the first {name:?} differs");
        }
        if let Some(target) = record.link() {
            assert_eq!(engine.contains(target), world.contains(target), "the target of {id}");
        }
    }
    for id in world.ids.dead() {
        assert!(!engine.contains(id), "{id} should be dead");
    }
    assert_eq!((engine.ticks(), engine.resource().unwrap()), (world.ticks, &Score(world.score)));

    let query = engine.query::<(EntityId, Option<&A>, Option<&Sparse>, Option<&Managed>)>();
    let rows = query.map(|(id, a, sparse, managed)| row(id, a, sparse, managed));
    assert_eq!(rows.collect::<Vec<_>>(), expected_rows(world), "a query differs");
}

pub fn mutable_query(engine: &mut Engine, world: &World) {
    let query =
        engine.query_mut::<(EntityId, Option<&mut A>, Option<&mut Sparse>, Option<&mut Managed>)>();
    let rows = query.map(|(id, a, sparse, managed)| {
        row(id, a.as_deref(), sparse.as_deref(), managed.as_deref())
    });
    assert_eq!(rows.collect::<Vec<_>>(), expected_rows(world), "a mutable query differs");
}

pub fn histories(engine: &Engine, history: &mut History, world: &World) {
    let names = (engine.undo_names(), engine.redo_names());
    history.settle(names.0.len());
    assert_eq!(names, history.names(world), "the steps to undo and redo differ");
}

/// A query's item, with one component of each kind of storage.
type Row = (EntityId, Vec<Value>);

fn row(id: EntityId, a: Option<&A>, sparse: Option<&Sparse>, managed: Option<&Managed>) -> Row {
    let values = [
        a.copied().map(Value::A),
        sparse.copied().map(Value::Sparse),
        managed.copied().map(Value::Managed),
    ];
    (id, values.into_iter().flatten().collect())
}

fn expected_rows(world: &World) -> Vec<Row> {
    let is_queried =
        |value: &Value| matches!(value, Value::A(_) | Value::Sparse(_) | Value::Managed(_));
    let values = |id| world.records[&id].values.values().copied().filter(is_queried).collect();
    world.order().into_iter().map(|id| (id, values(id))).collect()
}
