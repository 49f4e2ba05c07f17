//! Where levels lie, and how they are matched with a later version of their project.

use venus_ecs::{LevelStreaming, Levels};

use super::*;

fn places(project: &Value) -> Vec<(String, Vec2, i32)> {
    let world = loaded(project, &any_class()).unwrap();
    world.levels().iter().map(|it| (it.name.clone(), it.area.min, it.floor)).collect()
}

#[test]
fn levels_have_places_floors_and_neighbours() {
    let cellar = with(level("C", 8, &[]), json!({"worldDepth": -1}));
    let levels = [level("A", 0, &[]), level("B", 8, &[]), cellar, level("D", 17, &[])];
    let world = loaded(&project(&levels), &any_class()).unwrap();
    assert_eq!(Vec::from_iter(world.neighbors("B").map(|it| &it.name)), ["A"]);
    assert_eq!(
        [0, -1].map(|floor| &*world.level_at(vec2(8.0, 1.0), floor).unwrap().name),
        ["B", "C"]
    );
    assert_eq!(world.levels()[0].background, Some(Color::rgb(16, 32, 48)));

    let line = [level("A", -1, &[]), level("B", -1, &[])];
    let other = with(level("A", 5, &[]), json!({"iid": "other"}));
    let worlds = json!({"levels": [], "worldLayout": null, "worlds": [
        {"identifier": "Tower", "worldLayout": "LinearVertical", "levels": line},
        {"identifier": "Moon", "worldLayout": "GridVania", "levels": [other]}]});
    assert_eq!(
        places(&with(project(&[]), worlds)),
        [
            ("Tower/A".into(), Vec2::ZERO, 0),
            ("B".into(), vec2(0.0, 2.0), 0),
            ("Moon/A".into(), vec2(5.0, 0.0), 1)
        ]
    );
}

#[test]
fn a_level_in_its_own_file_is_read_when_it_is_entered() {
    let stub = |name: &str| {
        let more = json!({"layerInstances": null, "externalRelPath": format!("game/{name}.ldtkl")});
        with(level(name, 0, &[]), more)
    };
    let art = layer(
        "Art",
        "Tiles",
        json!({"__tilesetDefUid": 1, "gridTiles": [{"px": [0, 0], "t": 0, "f": 0}]}),
    );
    let assets = four_colors()
        .with("maps/game.ldtk", project(&["A", "B", "C"].map(stub)).to_string().into_bytes())
        .with("maps/game/A.ldtkl", level("A", 0, &[art]).to_string().into_bytes())
        .with("maps/game/B.ldtkl", b"{\n".as_slice());
    let mut engine = Engine::new();
    engine.add_plugin(TileMaps::new()).unwrap();
    WorldMap::ldtk(&assets, "maps/game.ldtk", &any_class())
        .unwrap()
        .define_levels(&mut engine)
        .unwrap();
    engine.change_level("A", &SceneOptions::new()).unwrap();
    assert_says(engine.change_level("B", &SceneOptions::new()), &["maps/game/B.ldtkl", "line 2"]);
    assert_says(engine.change_level("C", &SceneOptions::new()), &["maps/game/C.ldtkl"]);
    assert_eq!(painted(&drawn(&mut engine, vec2(2.0, 2.0)), assets), "RG BW");
}

fn coins(name: &str, id: &str, coins: &[(&str, i32)], walls: [u8; 4]) -> Value {
    let coins = Vec::from_iter(coins.iter().map(|(id, x)| entity("Coin", id, *x, &[])));
    let walls =
        layer(&format!("Walls of {name}"), "IntGrid", json!({"intGridCsv": walls, "iid": "walls"}));
    with(level(name, 0, &[things(&coins), walls]), json!({"iid": id}))
}

#[test]
fn what_the_player_did_follows_the_ids_when_levels_swap_their_names() {
    let old = project(&[
        coins("A", "1", &[("x", 1), ("y", 3)], [1, 1, 0, 0]),
        coins("B", "2", &[("z", 5)], [0; 4]),
    ]);
    let new = project(&[
        coins("A", "2", &[("z", 5)], [0; 4]),
        coins("B", "1", &[("w", 1), ("y", 4), ("x", 7)], [1, 1, 0, 2]),
    ]);
    let xs = |engine: &Engine| {
        let mut xs =
            Vec::from_iter(engine.query::<(&Class, &Transform)>().map(|it| it.1.position.x as i32));
        xs.sort_unstable();
        xs
    };
    let (mut before, entry) = entered(&old, &any_class()).unwrap();
    before.despawn(entry.scene.ids()[1]);
    before.single_mut::<&mut TileMap>().unwrap().set(IVec2::ZERO, Tile::EMPTY);
    before.change_level("B", &SceneOptions::new()).unwrap();
    let mut loaded_later = game(&new, &any_class()).unwrap();
    loaded_later.deserialize(&before.serialize().unwrap()).unwrap();
    loaded(&new, &any_class()).unwrap().define_levels(&mut before).unwrap();
    for mut engine in [loaded_later, before] {
        assert_eq!(engine.resource::<Levels>().unwrap().current(), Some("A"));
        let entry = engine.change_level("B", &SceneOptions::new()).unwrap();
        assert_eq!(
            (xs(&engine), entry.is_first_visit, entry.conflicts),
            (vec![1, 4], false, vec![])
        );
        let walls = engine.single::<&TileMap>().unwrap().tiles();
        assert_eq!(walls, [(ivec2(1, 0), Tile::new(1)), (ivec2(3, 0), Tile::new(2))]);
        engine.change_level("A", &SceneOptions::new()).unwrap();
        assert_eq!(xs(&engine), [5]);
    }
}

#[test]
fn a_renamed_level_is_followed_through_an_undo_and_its_old_name_is_gone() {
    let named =
        |name| project(&[coins(name, "1", &[("x", 1)], [0; 4]), coins("B", "2", &[], [0; 4])]);
    let (mut engine, _) = entered(&named("A"), &any_class()).unwrap();
    engine.despawn(engine.find("Coin").unwrap());
    engine.change_level("B", &SceneOptions::new()).unwrap();
    let snapshot = engine.snapshot();
    loaded(&named("Z"), &any_class()).unwrap().define_levels(&mut engine).unwrap();
    assert_eq!(Vec::from_iter(engine.level_names()), ["B", "Z"]);
    engine.restore(&snapshot);
    engine.change_level("Z", &SceneOptions::new()).unwrap();
    assert_eq!(engine.find("Coin"), None);
}

#[test]
fn a_project_from_before_ids_loads_and_remembers() {
    let tile = json!({"__tile": {"tilesetUid": 1, "srcRect": [2, 0, 2, 2]}});
    let old =
        [("Coin", 1), ("Key", 5)].map(|(kind, x)| with(entity(kind, "", x, &[]), tile.clone()));
    let levels = [level("A", 0, &[things(&old)]), level("B", 50, &[])];
    let project = with(project(&levels), json!({"jsonVersion": "0.9.3"}));
    let project = project.to_string().replace(r#""iid""#, r#""unused""#).parse().unwrap();
    let (mut engine, _) = entered(&project, &any_class()).unwrap();
    engine.despawn(engine.find("Coin").unwrap());
    for name in ["B", "A"] {
        engine.change_level(name, &SceneOptions::new()).unwrap();
    }
    assert_eq!(engine.find("Coin"), None);
    let map = engine.get::<TileMap>(engine.find("Key").unwrap()).unwrap();
    assert_eq!(map.tilesets[0].picture(0).source, Rect::new(2.0, 0.0, 2.0, 2.0));
}

#[test]
fn a_new_entity_does_not_inherit_the_fate_of_a_deleted_one() {
    let with_coin = |id| project(&[coins("A", "1", &[(id, 1)], [0; 4])]);
    let (mut engine, _) = entered(&with_coin("old"), &any_class()).unwrap();
    engine.despawn(engine.find("Coin").unwrap());
    loaded(&with_coin("new"), &any_class()).unwrap().define_levels(&mut engine).unwrap();
    engine.reload_level("A").unwrap();
    assert!(engine.find("Coin").is_some());
}

#[test]
fn streaming_stays_on_the_floor_of_the_player() {
    #[derive(Clone, Component)]
    struct Walker;
    let below = |name, x| with(level(name, x, &[]), json!({"worldDepth": -1}));
    let project = project(&[level("A", 0, &[]), level("B", 8, &[]), below("C", 0), below("D", 8)]);
    let mut engine = game(&project, &any_class()).unwrap();
    engine.add_subsystem(LevelStreaming::<Walker>::new(2.0)).unwrap();
    let walker = engine.spawn((Walker, Transform::default()));
    let present_at = |engine: &mut Engine, x| {
        engine.get_mut::<Transform>(walker).unwrap().position = vec2(x, 1.0);
        run(engine, 2);
        String::from_iter(engine.resource::<Levels>().unwrap().present())
    };
    assert_eq!(present_at(&mut engine, 7.0), "AB");
    engine.change_level("C", &SceneOptions::new().bind("player", walker)).unwrap();
    assert_eq!([7.0, 15.0, 900.0, 1.0].map(|x| present_at(&mut engine, x)), ["CD", "D", "D", "C"]);
    assert_says(engine.set_level_floor("E", 1), &["placed level", "\"E\""]);
}
