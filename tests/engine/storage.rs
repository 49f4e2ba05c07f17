//! Sparse and managed components act as dense ones do, and pools reuse old values.

#[path = "../../examples/particles/bit_set.rs"]
mod bit_set;

use std::collections::{BTreeMap, HashMap};

use bit_set::BitSet;
use venus_ecs::Manager;

use crate::common::*;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Component)]
#[component(save = "stun", sparse)]
struct Stun(i32);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Component)]
#[component(save = "note", manager = Notes)]
struct Note(i32);

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, Component)]
#[component(save = "flag", manager = BitSet<Flag>)]
struct Flag;

/// Its hash order must not affect any query or save.
#[derive(Clone, Default)]
struct Notes(HashMap<EntityId, Note>);

impl Manager<Note> for Notes {
    fn get(&self, id: EntityId) -> Option<&Note> {
        self.0.get(&id)
    }

    fn get_mut(&mut self, id: EntityId) -> Option<&mut Note> {
        self.0.get_mut(&id)
    }

    fn add(&mut self, id: EntityId, value: Note) {
        self.0.insert(id, value);
    }

    fn remove(&mut self, id: EntityId) -> Option<Note> {
        self.0.remove(&id)
    }
}

#[test]
fn sparse_and_managed_values_follow_a_model_and_move_no_row() {
    for seed in 0..12 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let (mut engine, mut plain) = (Engine::new(), Engine::new());
        let count = steps("count", Requirements::group::<Flag>(), |group, _| {
            group
                .query_mut::<(&mut Stun, &mut Note)>()
                .for_each(|(stun, note)| (stun.0, note.0) = (note.0 + 1, stun.0 + 1));
            Ok(())
        });
        engine.add_subsystem(count).unwrap();
        let mut model = BTreeMap::new();
        for number in 0..400 {
            let [id, other] =
                [(); 2].map(|()| rng.choice(plain.ids().collect::<Vec<_>>()).unwrap_or_default());
            match rng.u8(..12) {
                0 => {
                    _ = model.insert(
                        (engine.spawn((A(0), Note(0), Stun(0), Flag)), plain.spawn(A(0))).0,
                        0,
                    )
                }
                1 => _ = (engine.spawn(A(0)), plain.spawn(A(0))),
                2 => _ = (engine.despawn(id), plain.despawn(id), model.remove(&id)),
                3 => _ = (engine.add(id, B(0)), plain.add(id, B(0))),
                4 => _ = (engine.set_layer(id, number % 3), plain.set_layer(id, number % 3)),
                5 if engine.add(id, Note(number)).is_ok() => {
                    engine.add(id, Stun(number)).unwrap();
                    engine.add(id, Flag).unwrap();
                    model.insert(id, number);
                }
                6 => {
                    assert_eq!(engine.remove::<Note>(id).map(|note| note.0), model.remove(&id));
                    _ = (engine.remove_named(id, "stun"), engine.remove::<Flag>(id));
                }
                7 => {
                    engine.step(0.0).unwrap();
                    model.values_mut().for_each(|value| *value += 1);
                }
                8 => {
                    let pair = engine.query_pair_mut::<(&mut Note, &mut Flag)>(id, other);
                    let expected = model.get(&id).zip(model.get(&other)).filter(|_| id != other);
                    assert_eq!(pair.map(|(a, b)| (a.0.0, b.0.0)), expected.map(|(a, b)| (*a, *b)));
                }
                9 => engine.deserialize(&engine.serialize().unwrap()).unwrap(),
                10 => engine.restore(&engine.snapshot()),
                _ => assert_eq!(engine.query_mut::<&mut Note>().count(), model.len()),
            }
            let found =
                engine.query::<(EntityId, Option<&Note>, Option<&Stun>, Option<Without<Flag>>)>();
            let found = found.map(|(id, note, stun, unflagged)| {
                (id, note.map(|n| n.0), stun.map(|s| s.0), unflagged.is_none())
            });
            let expected = plain
                .ids()
                .map(|id| (id, model.get(&id).copied()))
                .map(|(id, value)| (id, value, value, value.is_some()));
            assert!(found.eq(expected), "seed {seed}, step {number}");
        }
    }
}

#[test]
fn a_tool_that_lacks_a_sparse_type_keeps_the_order() {
    let mut engine = Engine::new();
    engine.spawn((A(1), Stun(1)));
    engine.spawn(A(2));
    let foreign = engine.serialize().unwrap().replace("stun", "daze");
    engine.save_settings_mut().keep_unknown = true;
    engine.deserialize(&foreign).unwrap();
    assert_eq!(engine.serialize().unwrap(), foreign);
}

#[derive(Clone, Debug, PartialEq, Component)]
#[component(pooled)]
struct Trail {
    points: Vec<u8>,
    width: u8,
}

impl Default for Trail {
    fn default() -> Self {
        Self { points: Vec::new(), width: 3 }
    }
}

#[test]
fn a_pooled_value_comes_back_equal_to_a_fresh_one_with_its_buffer() {
    let ways: [fn(&mut Engine, EntityId); 3] = [
        |engine, id| assert!(engine.despawn(id)),
        |engine, id| _ = engine.add(id, Trail::default()).unwrap(),
        |engine, id| engine.emit(id).unwrap(),
    ];
    for discard in ways {
        let mut engine = Engine::new();
        let strip = handles("strip", |&id: &EntityId, _, tick| {
            tick.remove::<Trail>(id);
            Ok(())
        });
        engine.add_subsystem(strip).unwrap();
        let mut trail: Trail = engine.fresh();
        (trail.points, trail.width) = (vec![1; 99], 9);
        let id = engine.spawn(trail);
        discard(&mut engine, id);
        let reused: Trail = engine.fresh();
        assert!(reused == Trail::default() && reused.points.capacity() >= 99);
    }
}

#[test]
fn nothing_is_pooled_by_default() {
    #[derive(Clone, Default, Component)]
    struct Plain(Vec<u8>);
    let mut engine = Engine::new();
    let _: Plain = engine.fresh();
    engine.spawn((Plain(vec![1]), Trail { points: vec![1], width: 0 }));
    engine.clear();
    assert_eq!(engine.fresh::<Plain>().0.capacity() + engine.fresh::<Trail>().points.capacity(), 0);
}

#[test]
fn reused_values_share_nothing() {
    #[derive(Clone, Default, Component)]
    #[component(pooled)]
    struct Shared(std::sync::Arc<()>);
    let mut engine = Engine::new();
    let values: [Shared; 2] = [engine.fresh(), engine.fresh()];
    engine.spawn_batch(values);
    engine.clear();
    assert_eq!(std::sync::Arc::strong_count(&engine.fresh::<Shared>().0), 1);
}
