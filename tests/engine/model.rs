//! Random operations, held against a plain model that also knows the order.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;

use crate::common::*;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct Row {
    a: Option<A>,
    b: Option<B>,
    glow: Option<Glow>,
}

#[derive(Clone, Copy, Debug)]
enum Edit {
    Spawn(i32, Row),
    Despawn(EntityId),
    SetA(EntityId, Option<A>),
    SetB(EntityId, Option<B>),
    SetGlow(EntityId, Option<Glow>),
    SetLayer(EntityId, i32),
}

/// A layer, and the names of the dense components.
type Key = (i32, Vec<&'static str>);

#[derive(Clone, Default)]
struct Model {
    tables: BTreeMap<Key, Vec<(EntityId, Row)>>,
    issued: BTreeSet<EntityId>,
}

impl Model {
    fn key(layer: i32, row: Row) -> Key {
        (layer, row.a.map(|_| "a").into_iter().chain(row.b.map(|_| "b")).collect())
    }

    fn rows(&self) -> Vec<(EntityId, i32, Row)> {
        let tables = self.tables.iter();
        tables.flat_map(|(key, rows)| rows.iter().map(|&(id, row)| (id, key.0, row))).collect()
    }

    fn apply(&mut self, edit: Edit, spawned: Option<EntityId>) {
        match edit {
            Edit::Spawn(layer, row) => {
                let id = spawned.unwrap();
                assert!(self.issued.insert(id), "{id} was issued before");
                self.tables.entry(Self::key(layer, row)).or_default().push((id, row));
            }
            Edit::Despawn(id) => self.change(id, |_, _| None),
            Edit::SetA(id, a) => self.change(id, |layer, row| Some((layer, Row { a, ..row }))),
            Edit::SetB(id, b) => self.change(id, |layer, row| Some((layer, Row { b, ..row }))),
            Edit::SetGlow(id, glow) => {
                self.change(id, |layer, row| Some((layer, Row { glow, ..row })))
            }
            Edit::SetLayer(id, layer) => self.change(id, |_, row| Some((layer, row))),
        }
    }

    fn change(&mut self, id: EntityId, change: impl FnOnce(i32, Row) -> Option<(i32, Row)>) {
        let found = self
            .tables
            .iter_mut()
            .find_map(|(key, rows)| Some((rows.iter().position(|row| row.0 == id)?, key, rows)));
        let Some((position, key, rows)) = found else { return };
        match change(key.0, rows[position].1) {
            Some((layer, row)) if Self::key(layer, row) == *key => rows[position].1 = row,
            moved => {
                rows.swap_remove(position);
                if let Some((layer, row)) = moved {
                    self.tables.entry(Self::key(layer, row)).or_default().push((id, row));
                }
            }
        }
    }

    fn all_mut(&mut self) -> impl Iterator<Item = &mut Row> {
        self.tables.values_mut().flatten().map(|(_, row)| row)
    }

    fn random_edit(&self, rng: &mut Rng) -> Edit {
        let live = self.rows().into_iter().map(|row| row.0);
        let id =
            if rng.u8(..8) == 0 { rng.choice(&self.issued).copied() } else { rng.choice(live) };
        let id = id.unwrap_or_default();
        let mut value = || rng.bool().then(|| rng.i32(..1000));
        let row = Row { a: value().map(A), b: value().map(B), glow: value().map(Glow) };
        let layer = if rng.u8(..4) == 0 { rng.i32(..) } else { rng.i32(-1..2) };
        match rng.u8(..9) {
            0..3 => Edit::Spawn(layer, row),
            3..5 => Edit::Despawn(id),
            5 => Edit::SetA(id, row.a),
            6 => Edit::SetB(id, row.b),
            7 => Edit::SetGlow(id, row.glow),
            _ => Edit::SetLayer(id, layer),
        }
    }
}

/// Makes an edit on the `Engine` or a `Tick`, which have the same verbs.
macro_rules! perform {
    ($on:expr, $edit:expr) => {{
        match $edit {
            Edit::Spawn(layer, Row { a: Some(a), b: Some(b), glow: None }) => {
                return Some($on.spawn_on(layer, (b, a)));
            }
            Edit::Spawn(layer, Row { a: Some(a), b: None, glow: Some(glow) }) => {
                return Some($on.spawn_on(layer, (a, glow)));
            }
            Edit::Spawn(layer, Row { a, b, glow }) => {
                let boxes: [Option<Box<dyn Component>>; 3] = [
                    a.map(|a| Box::new(a) as _),
                    b.map(|b| Box::new(b) as _),
                    glow.map(|g| Box::new(g) as _),
                ];
                return Some($on.spawn_on(layer, Entity::from_iter(boxes.into_iter().flatten())));
            }
            Edit::Despawn(id) => _ = $on.despawn(id),
            Edit::SetA(id, Some(value)) => _ = $on.add(id, value),
            Edit::SetB(id, Some(value)) => _ = $on.add(id, value),
            Edit::SetGlow(id, Some(value)) => _ = $on.add(id, value),
            Edit::SetA(id, None) => _ = $on.remove::<A>(id),
            Edit::SetB(id, None) => _ = $on.remove::<B>(id),
            Edit::SetGlow(id, None) => _ = $on.remove::<Glow>(id),
            Edit::SetLayer(id, layer) => _ = $on.set_layer(id, layer),
        }
        None
    }};
}

/// Counts up each `A` that has no `Glow`, and queues edits.
#[derive(Default)]
struct Script {
    edits: Vec<Edit>,
    spawned: Vec<Option<EntityId>>,
}

impl Subsystem for Script {
    fn requirements(&self) -> Requirements {
        Requirements::group::<A>().without::<Glow>()
    }

    fn step(&mut self, group: &mut Group, _: &mut Tick) -> Result<()> {
        group.query_mut::<&mut A>().for_each(|a| a.0 += 1);
        Ok(())
    }

    fn end(&mut self, _: &mut Entities, tick: &mut Tick) -> Result<()> {
        self.spawned = self.edits.drain(..).map(|edit| perform!(tick, edit)).collect();
        Ok(())
    }
}

fn directly(engine: &mut Engine, edit: Edit) -> Option<EntityId> {
    perform!(engine, edit)
}

fn check(engine: &mut Engine, model: &Model) {
    let expected = model.rows();
    let walked = engine.query_mut::<(EntityId, Option<&mut A>, Option<&B>, Option<&mut Glow>)>();
    let walked: Vec<_> = walked
        .map(|(id, a, b, glow)| (id, Row { a: a.copied(), b: b.copied(), glow: glow.copied() }))
        .collect();
    let found = walked.into_iter().map(|(id, row)| (id, engine.entity(id).unwrap().layer(), row));
    assert_eq!(found.collect::<Vec<_>>(), expected);
    for (id, _, row) in &expected {
        assert_eq!((engine.get(*id), engine.get(*id)), (row.a.as_ref(), row.glow.as_ref()));
    }
    assert_eq!(model.issued.iter().filter(|&&id| engine.contains(id)).count(), expected.len());
    assert_eq!(engine.len(), expected.len());
}

#[test]
fn random_operations_match_the_model() {
    for seed in 0..24 {
        println!("seed {seed}");
        let mut rng = Rng::with_seed(seed);
        let (mut engine, mut model) = (Engine::new(), Model::default());
        engine.add_subsystem(Script::default()).unwrap();
        let (mut snapshot, mut model_then) = (engine.snapshot(), model.clone());
        for _ in 0..500 {
            match rng.u8(..100) {
                0..60 => {
                    let edit = model.random_edit(&mut rng);
                    model.apply(edit, directly(&mut engine, edit));
                }
                60..92 => {
                    let edits: Vec<_> =
                        (0..rng.u8(..5)).map(|_| model.random_edit(&mut rng)).collect();
                    engine.subsystem_mut::<Script>().unwrap().edits = edits.clone();
                    // Many ticks at once, now and then, so that tables are recycled.
                    for tick in 0..if rng.u8(..30) == 0 { 130 } else { 1 } {
                        engine.step(0.1).unwrap();
                        let counted = model.all_mut().filter(|row| row.glow.is_none());
                        counted.filter_map(|row| row.a.as_mut()).for_each(|a| a.0 += 1);
                        let spawned = &engine.subsystem::<Script>().unwrap().spawned;
                        assert_eq!(spawned.len(), if tick == 0 { edits.len() } else { 0 });
                        edits.iter().zip(spawned).for_each(|(&edit, &id)| model.apply(edit, id));
                    }
                }
                92..94 => {
                    engine.deserialize(&engine.serialize().unwrap()).unwrap();
                    model.all_mut().for_each(|row| row.glow = None);
                }
                94..98 => {
                    engine.snapshot_into(&mut snapshot);
                    model_then = model.clone();
                }
                _ => {
                    engine.restore(&snapshot);
                    model = model_then.clone();
                }
            }
            check(&mut engine, &model);
        }
    }
}
