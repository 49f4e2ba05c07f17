//! An id inside a value keeps its entity, or stays dead.

use std::collections::BTreeMap;

use crate::common::*;

#[derive(Clone, Serialize, Deserialize, Component)]
#[component(save = "team")]
struct Team {
    mode: String,
    ranks: BTreeMap<(EntityId, u8), EntityId>,
}

/// Spawns and despawns in every slot, and fails if any of `ids` comes alive.
#[track_caller]
fn assert_stay_dead(engine: &mut Engine, ids: &[EntityId]) {
    for _ in 0..12 {
        engine.spawn_batch([(); 12]);
        assert!(!ids.iter().any(|&id| engine.contains(id)), "one of {ids:?} is alive");
        engine.clear();
    }
}

#[test]
fn an_id_in_a_resource_that_a_load_keeps_is_dead() {
    let mut other = Engine::new();
    other.spawn_batch([A(1), A(2)]);
    for file in [other.serialize().unwrap().as_str(), r#"{"entities": [{}, {}]}"#] {
        let mut engine = Engine::new();
        let [first, second] = [(); 2].map(|()| engine.spawn(()));
        engine.insert_resource(Link(first));
        engine.insert_resource(Team { mode: "1v1".into(), ranks: [((second, 1), first)].into() });
        engine.deserialize(file).unwrap();

        let (link, team) =
            (engine.resource::<Link>().unwrap().0, engine.resource::<Team>().unwrap());
        let (&(key, _), &value) = team.ranks.first_key_value().unwrap();
        assert!(team.mode == "1v1" && link == value && key != value);
        assert_eq!(reloaded(&engine).serialize().unwrap(), engine.serialize().unwrap());
        assert_stay_dead(&mut engine, &[key, value]);
    }
}

#[test]
fn kept_ids_stay_distinct_through_many_loads() {
    let mut engine = Engine::new();
    let checkpoint = engine.serialize().unwrap();
    engine.insert_resource(Team { mode: String::new(), ranks: BTreeMap::new() });
    for count in 1..4 {
        let id = engine.spawn(());
        engine.resource_mut::<Team>().unwrap().ranks.insert((id, 0), id);
        engine.deserialize(&checkpoint).unwrap();
        assert_eq!(engine.resource::<Team>().unwrap().ranks.len(), count);
    }
}

#[test]
fn a_value_is_not_rebuilt_if_it_would_come_back_changed() {
    #[derive(Clone, Serialize, Deserialize)]
    #[serde(untagged)]
    enum Amount {
        Points(u8),
        Gold(u32),
    }
    #[derive(Clone, Serialize, Deserialize, Component)]
    #[component(save = "bounty")]
    struct Bounty {
        on: EntityId,
        amount: Amount,
    }
    let mut engine = Engine::new();
    let (save, on) = (engine.serialize().unwrap(), engine.spawn(()));
    engine.add(on, Bounty { on, amount: Amount::Gold(3) }).unwrap();
    engine.insert_resource(Bounty { on, amount: Amount::Gold(3) });
    let mismatch = ["bounty.amount", "would come back as"];
    assert_says(engine.duplicate(on), &mismatch);
    assert_says(engine.deserialize(&save), &mismatch);
    assert_says(engine.set_json(on, "bounty.on", "\"0v0\""), &mismatch);
    engine.set_json(on, "bounty.amount", "300").unwrap();
}

#[test]
fn a_typed_id_that_was_never_issued_stays_dead() {
    let mut engine = Engine::new();
    let ids = engine.spawn_batch([Link(EntityId::NONE); 2]);
    engine.despawn(ids[1]);
    let save = engine.serialize().unwrap();
    // Beyond the slots, next on the free list, later in a free slot, and later in a live one.
    for typed in ["5v1", "1v2", "1v4", "0v3"] {
        for comment in ["", "// typed"] {
            let mut loaded = Engine::new();
            loaded.deserialize(&(save.replace("0v0", typed) + comment)).unwrap();
            let link = loaded.get::<Link>(ids[0]).unwrap().0;
            assert_stay_dead(&mut loaded, &[link]);
        }
        let json = format!("{typed:?}");
        assert_says(engine.set_json(ids[0], "link", &json), &["no entity has had the id", typed]);
        assert_says(engine.set_resource_json("link", &json), &[typed]);
        assert_says(engine.spawn_prefab(Prefab::new().set_json("link", &json)), &[typed]);
    }
    engine.add_json(ids[0], "team", r#"{"mode": "5v5", "ranks": {}}"#).unwrap();
    engine.set_json(ids[0], "link", "\"1v1\"").unwrap();
    assert_eq!(reloaded(&engine).get::<Link>(ids[0]), Some(&Link(ids[1])));
}

#[test]
fn a_duplicate_refers_to_its_own_tree_and_still_to_the_rest() {
    let mut engine = Engine::new();
    let [outside, child] = [(); 2].map(|()| engine.spawn(Glow(1)));
    let root =
        engine.spawn(Team { mode: child.to_string(), ranks: [((child, 1), outside)].into() });
    engine.add(child, Link(root)).unwrap();
    engine.set_parent(child, root).unwrap();
    let copier = once_a_tick("copier", move |_, tick| {
        let copy = tick.duplicate(root);
        tick.set_name(copy, "queued");
        Ok(())
    });
    engine.add_subsystem(copier).unwrap();
    engine.step(0.1).unwrap();

    for copy in [engine.duplicate(root).unwrap(), engine.find("queued").unwrap()] {
        let (own_child, team) =
            (engine.children(copy).next().unwrap(), engine.get::<Team>(copy).unwrap());
        assert_eq!(
            (&team.mode, &team.ranks),
            (&child.to_string(), &[((own_child, 1), outside)].into())
        );
        assert_eq!(
            (engine.get(own_child), engine.get(own_child)),
            (Some(&Link(copy)), Some(&Glow(1)))
        );
    }
    assert_eq!(engine.get(child), Some(&Link(root)));
}

#[test]
fn a_duplicate_is_refused_if_an_unknown_value_may_refer_into_it() {
    let mut engine = Engine::new();
    engine.save_settings_mut().keep_unknown = true;
    engine
        .deserialize(
            r#"{"ids": {}, "entities": [{"id": "0v1", "components": {"mod:owner": "0v1"}}]}"#,
        )
        .unwrap();
    let id = engine.ids().next().unwrap();
    assert_says(engine.duplicate(id), &["mod:owner", "may be a reference"]);
    assert_eq!(engine.len(), 1);
}

#[test]
fn a_strictly_bound_name_must_be_used() {
    let mut engine = Engine::new();
    let player = engine.spawn(());
    let bound = |name| SceneOptions::new().bind_strict(name, player);
    let stand_in = r#"{"entities": [{"id": "player"}]}"#;
    assert_says(
        engine.spawn_scene_with(stand_in, &bound("plyer")),
        &["\"plyer\"", "did you mean \"player\"?"],
    );
    assert_eq!(engine.len(), 1);
    engine.spawn_scene_with(stand_in, &bound("player")).unwrap();
    engine
        .spawn_scene_with(r#"{"entities": [{"components": {"link": "player"}}]}"#, &bound("player"))
        .unwrap();
    engine.spawn_scene_with(stand_in, &SceneOptions::new().bind("plyer", player)).unwrap();
}

fn keeping_prefabs() -> Engine {
    let mut engine = Engine::new();
    engine.save_settings_mut().keep_prefabs = true;
    engine.define_prefab("preview", Prefab::new().with((A(1), Transient))).unwrap();
    engine.define_prefab("odd", Prefab::new().with((A(1), NeverRegistered(1)))).unwrap();
    engine.define_prefab("pet", Prefab::new().set_json("link", "\"player\"")).unwrap();
    engine
}

#[test]
fn an_instance_does_not_regain_an_unsaved_component_that_it_dropped() {
    let mut engine = keeping_prefabs();
    let [preview, odd] = ["preview", "odd"].map(|name| engine.spawn_prefab(name).unwrap());
    engine.remove::<Transient>(preview);
    engine.remove::<NeverRegistered>(odd);
    for _ in 0..2 {
        engine.deserialize(&engine.serialize().unwrap()).unwrap();
        assert!(engine.contains(preview) && !engine.has::<NeverRegistered>(odd));
    }
}

#[test]
fn a_prefab_may_name_an_entity_that_is_not_in_the_file() {
    let mut engine = keeping_prefabs();
    let player = engine.spawn(Entity::new().named("player"));
    let pet = engine.spawn_prefab("pet").unwrap();
    assert!(engine.serialize().unwrap().contains(r#""prefab": "pet", "components": {}"#));

    let copy = engine.spawn_scene(&engine.serialize_scene([pet]).unwrap()).unwrap().ids()[0];
    assert!(!engine.contains(engine.get::<Link>(copy).unwrap().0));
    engine.add(player, Transient).unwrap();
    let mut loaded = keeping_prefabs();
    loaded.deserialize(&engine.serialize().unwrap()).unwrap();
    assert_eq!(loaded.get(pet), Some(&Link(player)));
}

#[test]
fn an_id_that_a_prefab_holds_as_a_value_follows_a_scene() {
    let mut engine = keeping_prefabs();
    let boss = engine.spawn(Entity::new().named("boss"));
    engine.define_prefab("guard", Prefab::new().with(Link(boss))).unwrap();
    let guard = engine.spawn_prefab("guard").unwrap();
    let scene = engine.spawn_scene(&engine.serialize_scene([boss, guard]).unwrap()).unwrap();
    let links: Vec<_> = scene.ids().iter().filter_map(|&id| engine.get::<Link>(id)).collect();
    assert_eq!(links, [&Link(scene.find("boss").unwrap())]);
}
