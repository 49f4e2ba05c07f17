use std::collections::BTreeMap;

use crate::common::*;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind")]
enum Order {
    Guard { whom: Option<EntityId> },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Component)]
#[component(save = "squad")]
struct Squad(BTreeMap<EntityId, Vec<Order>>);

#[test]
fn references_follow_their_entities_wherever_they_are_nested() {
    let text = r#"{"entities": [
        {"id": "chief", "components": {"squad": {"grunt": [{"kind": "Guard", "whom": "chief"}]}}},
        {"id": "grunt", "layer": -1}
    ]}"#;
    let mut engine = Engine::new();
    let old = engine.spawn(A(0));
    engine.despawn(old);
    for _ in 0..2 {
        let scene = engine.spawn_scene(text).unwrap();
        let [chief, grunt] = ["chief", "grunt"].map(|name| scene.find(name).unwrap());
        assert_eq!(scene.ids(), [chief, grunt]);
        let expected = Squad([(grunt, vec![Order::Guard { whom: Some(chief) }])].into());
        assert_eq!(engine.get::<Squad>(chief), Some(&expected));
    }
    assert!(engine.len() == 4 && !engine.contains(old));
}

#[test]
fn references_out_of_a_scene_are_never_live_and_stay_distinct() {
    let mut source = Engine::new();
    let gone = source.spawn_batch([(); 2]);
    source.spawn_batch([gone[0], gone[1], gone[0], EntityId::NONE].map(Link));
    gone.iter().for_each(|&id| assert!(source.despawn(id)));
    let text = source.serialize().unwrap();

    let mut engine = Engine::new();
    engine.spawn_batch([(); 3]);
    engine.spawn_scene(&text).unwrap();
    engine = reloaded(&engine);
    engine.spawn_scene(&text).unwrap();
    engine.spawn_batch([(); 50]);
    let links: Vec<_> = engine.query::<&Link>().map(|link| link.0).collect();
    assert_eq!(format!("{links:?}"), "[1v0, 2v0, 1v0, 0v0, 3v0, 4v0, 3v0, 0v0]");
    assert!(links.iter().all(|&id| !engine.contains(id)));
}

#[test]
fn a_name_that_matches_nothing_is_an_error() {
    let mut engine = Engine::new();
    engine.spawn(Entity::new().named("bos"));
    for (name, hint) in [("bos", "did you mean \"boss\""), ("0v1", "give one that \"id\"")] {
        let text =
            format!(r#"{{"entities": [{{"id": "boss", "components": {{"link": "{name}"}}}}]}}"#);
        assert_says(engine.spawn_scene(&text), &[&format!("no entity is named \"{name}\""), hint]);
    }
}

#[test]
fn a_layer_is_saved_as_a_scene_and_spawned_many_times() {
    let mut engine = Engine::new();
    engine.insert_resource(Score(1));
    let outside = engine.spawn(NeverRegistered(0));
    let door = engine.spawn(Entity::new().on_layer(3).named("door").with(Link(outside)));
    engine.spawn_on(3, (A(0), Link(door)));
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("room.json");
    engine.save_scene(&path, engine.ids_on(3).chain([door])).unwrap();
    engine.insert_resource(Score(2));

    let rooms =
        [7, 8].map(|layer| engine.load_scene(&path, &SceneOptions::new().on_layer(layer)).unwrap());
    for (room, layer) in rooms.iter().zip([7, 8]) {
        let links: Vec<_> = engine.query::<&Link>().on_layer(layer).map(|link| link.0).collect();
        assert!(links[0] == room.find("door").unwrap() && !engine.contains(links[1]));
    }
    engine.despawn(rooms[0].ids()[0]);
    engine.despawn_scene(&rooms[0]);
    assert!(engine.layers().eq([0, 3, 8]) && engine.resource::<Score>().unwrap().0 == 2);
    assert_says(engine.serialize_scene(rooms[0].ids().to_vec()), &["is not alive"]);

    // Loaded whole, it keeps its ids, and the outside one is still never handed out.
    engine.load(&path).unwrap();
    engine.spawn_batch([(); 5]);
    assert!(engine.contains(door) && !engine.contains(outside));
}

#[test]
fn a_scene_keeps_the_distance_between_its_layers_and_replaces_its_resources() {
    let mut engine = Engine::new();
    engine.insert_resource(Score(1));
    let text = r#"{"resources": {"score": 5, "link": "sky"}, "entities": [{"id": "sky", "layer": 2}, {"layer": -1}]}"#;
    let scene = engine.spawn_scene_with(text, &SceneOptions::new().on_layer(10)).unwrap();
    assert!(engine.layers().eq([10, 13]));
    assert_eq!(
        engine.resources_mut::<(&Score, &Link)>().unwrap(),
        (&Score(5), &Link(scene.ids()[0]))
    );
}

#[test]
fn a_level_is_changed_around_the_player_or_not_at_all() {
    let mut engine = Engine::new();
    let [player, pet, rock] = [1, 2, 3].map(|n| engine.spawn(A(n)));
    let change = SceneOptions::new().bind("player", player).replace_all_but([pet]);
    assert_says(
        engine.spawn_scene_with(r#"{"entities": [{"components": {"link": "hero"}}]}"#, &change),
        &["`bind`"],
    );
    assert!(engine.contains(rock));
    for level in [
        r#"{"entities": [{"components": {"link": "player"}}]}"#,
        r#"{"ids": {}, "entities": [{"id": "5v1", "name": "player", "components": {"a": 9}}, {"components": {"link": "5v1"}}]}"#,
    ] {
        let scene = engine.spawn_scene_with(level, &change).unwrap();
        let links: Vec<_> = engine.query::<(EntityId, &Link)>().collect();
        assert_eq!(links, [(scene.ids()[0], &Link(player))]);
        assert_eq!((values_of_a(&engine), scene.ids().len()), (vec![1, 2], 1));
    }
    assert_says(
        engine.spawn_scene_with("{}", &SceneOptions::new().bind("x", rock)),
        &["is not alive"],
    );
}

#[test]
fn an_instance_kept_in_a_resource_outlives_a_save() {
    #[derive(Clone, Serialize, Deserialize, Component)]
    #[component(save = "room")]
    struct Room(venus_ecs::Scene);
    let mut engine = Engine::new();
    let scene = engine.spawn_scene(r#"{"entities": [{"id": "door"}, {}]}"#).unwrap();
    engine.insert_resource(Room(scene));
    let mut loaded = reloaded(&engine);
    let Room(scene) = loaded.remove_resource().unwrap();
    loaded.despawn_scene(&scene);
    assert!(loaded.is_empty());
}

#[test]
fn a_name_and_an_id_of_one_entity_are_one_key() {
    let text = r#"{"ids": {}, "entities": [{"id": "0v1", "name": "me", "components": {"squad": {"me": [], "0v1": []}}}]}"#;
    assert!(load_error(text).to_string().contains("the key \"0v1\" is repeated"));
}

#[test]
fn a_bound_entity_adopts_only_the_chosen_components_of_the_one_it_replaces() {
    let (mut engine, log) = (Engine::new(), Log::default());
    let player = engine.spawn((A(1), B(1)));
    engine
        .add_subsystem(crate::hooks::witness("link", Requirements::group::<Link>(), &log))
        .unwrap();
    let level = r#"{"entities": [{"id": "player", "components": {"a": 2, "b": 2, "link": "door"}}, {"id": "door"},
        {"name": "player", "layer": 1, "components": {"a": 3}}]}"#;
    let options =
        SceneOptions::new().bind("player", player).adopt::<A>().adopt::<Link>().adopt::<C>();
    let door = engine.spawn_scene_with(level, &options).unwrap().find("door").unwrap();
    assert_eq!(log.take(), format!("link+[A(2), B(1), Link({door})]"));
    assert_eq!((engine.len(), engine.get(player)), (2, Some(&A(2))));
}
