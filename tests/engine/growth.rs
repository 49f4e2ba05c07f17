//! Costs grow in step with the work. These tests count allocated bytes, never time.

use allocation_counter::measure;

use crate::common::*;

/// Asserts that the cost of `10 * n` is about ten times that of `n`.
#[track_caller]
fn assert_linear(n: usize, cost: impl Fn(usize) -> u64) {
    let (small, large) = (cost(n), cost(10 * n));
    assert!(small > 0 && large < 20 * small, "{n} cost {small}, and ten times as many {large}");
}

#[test]
fn spawning_prefabs_that_name_an_entity_is_linear() {
    assert_linear(100, |n| {
        let mut engine = Engine::new();
        engine.define_prefab("pet", Prefab::new().set_json("link", r#""player""#)).unwrap();
        let player = engine.spawn(Entity::new().named("player"));
        let spawning = measure(|| {
            for index in 0..n {
                let pet = engine.spawn_prefab("pet").unwrap();
                engine.set_name(pet, &format!("pet {index}")).unwrap();
                assert_eq!(engine.get::<Link>(pet), Some(&Link(player)));
            }
        });
        spawning.bytes_total
    });
}

#[test]
fn the_index_of_names_follows_renames_despawns_and_undo() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut engine = Engine::new();
    let reader = engine.spawn(());
    engine.start_history(1 << 20);
    for _ in 0..1000 {
        let ids: Vec<_> = engine.ids().filter(|&id| id != reader).collect();
        let name = random.choice(["x", "y", "z", ""]).unwrap();
        match (random.u8(..6), random.choice(ids)) {
            (0, _) => _ = engine.undo(),
            (1 | 2, Some(id)) => engine.set_name(id, name).unwrap(),
            (3 | 4, Some(id)) => _ = engine.despawn(id),
            _ => _ = engine.edit("spawn", |engine| engine.spawn(Entity::new().named(name))),
        }
        for name in ["x", "y", "z"] {
            let has_name = |&id: &EntityId| engine.entity(id).unwrap().name() == Some(name);
            let named: Vec<_> = engine.ids().filter(has_name).collect();
            assert_eq!(engine.find(name), named.iter().copied().min());
            let linked = engine.add_json(reader, "link", &format!("{name:?}"));
            assert_eq!(linked.is_ok(), named.len() == 1);
            assert!(linked.is_err() || engine.remove::<Link>(reader) == Some(Link(named[0])));
        }
    }
}

/// Its type name sorts after `"b"`, and the save name that the tests give it sorts before.
#[derive(Clone, Serialize, Deserialize, Component)]
struct Late<const N: u8>;

fn order(engine: &Engine) -> Vec<EntityId> {
    engine.__validate().unwrap();
    engine.ids().collect()
}

#[test]
fn tables_are_ordered_by_the_name_from_register_as() {
    venus_ecs::register_as::<Late<0>>("aa 0").unwrap();
    let mut engine = Engine::new();
    let [b, late, a] = [engine.spawn(B(0)), engine.spawn(Late::<0>), engine.spawn(A(0))];
    assert_eq!(order(&engine), [a, late, b]);
}

#[test]
fn a_name_that_is_given_late_reorders_worlds_snapshots_and_history() {
    let mut engine = Engine::new();
    let [b, late, both] =
        [engine.spawn(B(0)), engine.spawn(Late::<1>), engine.spawn((C(0), Late::<1>))];
    engine.start_history(usize::MAX);
    engine.edit("despawn", |engine| engine.despawn(both));
    assert!(engine.undo());
    let (snapshot, mut other) = (engine.snapshot(), Engine::new());
    assert_eq!(order(&engine), [b, both, late]);

    venus_ecs::register_as::<Late<1>>("aa 1").unwrap();
    let (save, scene) = (engine.serialize().unwrap(), engine.serialize_scene([b, late]).unwrap());
    assert_eq!(snapshot.serialize().unwrap(), save);
    other.deserialize(&save).unwrap();
    assert_eq!((order(&other), other.serialize().unwrap()), (vec![late, both, b], save.clone()));
    assert_eq!(other.serialize_scene([b, late]).unwrap(), scene);

    assert!(engine.redo() && engine.undo());
    assert_eq!((order(&engine), engine.undo_names()), (order(&other), vec![]));
    engine.step(0.1).unwrap();
    assert!(engine.undo());
    assert_eq!((order(&engine), engine.serialize().unwrap()), (order(&other), save));
    engine.restore(&snapshot);
    assert_eq!(order(&engine), [late, both, b]);
}

#[test]
fn the_first_tick_after_a_late_name_runs_in_the_new_order() {
    let (mut engine, log) = (Engine::new(), Log::default());
    let seen = log.clone();
    engine.add_subsystem(each::<&mut C>("log", move |c, _| seen.add(c.0))).unwrap();
    engine.spawn((C(1), B(0)));
    engine.spawn((C(2), Late::<2>));
    engine.step(0.1).unwrap();
    assert_eq!(log.take(), "1, 2");
    venus_ecs::register_as::<Late<2>>("aa 2").unwrap();
    engine.step(0.1).unwrap();
    assert_eq!(log.take(), "2, 1");
}
