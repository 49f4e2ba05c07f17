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
