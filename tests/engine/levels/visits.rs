use std::cell::Cell;
use std::rc::Rc;

use venus_ecs::{LevelEntered, LevelLeft, NotRemembered, Persistent, TimerOptions};

use super::*;

const ROOM: &str = r#"
    {"id": "coin", "components": {"a": 1}},
    {"id": "door", "components": {"spot": [5, 6]}},
    {"id": "orc", "components": {"monster stats": {"health": 9, "speed": 2}, "b": 1}}"#;

#[test]
fn a_level_is_as_the_player_left_it() {
    let mut game = Game::new(ROOM);
    game.despawn("coin");
    game.set("orc", "monster stats.health", "3");
    let orc = game.id("orc");
    game.engine.remove::<B>(orc).unwrap();
    game.engine.add(orc, Sparse(4)).unwrap();
    game.engine.add(orc, Managed(5)).unwrap();
    game.engine.set_layer(orc, 7).unwrap();
    game.engine.set_name(orc, "ogre").unwrap();
    let bag = game.engine.spawn(Entity::new().named("bag").on_layer(2).with(C(8)));
    game.engine.set_parent(bag, orc).unwrap();
    game.engine.set_parent(game.id("door"), bag).unwrap();

    game.go("yard");
    assert_eq!(game.names(), "hero");
    for _ in 0..3 {
        game.leave_and_return();
        assert_eq!(game.names(), "bag door hero ogre");
        let (engine, ogre, bag) = (&game.engine, game.id("ogre"), game.id("bag"));
        assert_eq!(engine.get(ogre), Some(&Stats { health: 3, speed: 2 }));
        assert_eq!(engine.get(ogre), Some(&Sparse(4)));
        assert_eq!(engine.get(ogre), Some(&Managed(5)));
        assert!(!engine.has::<B>(ogre));
        assert_eq!((game.layer_of(ogre), game.layer_of(bag)), (Some(7), Some(2)));
        assert_eq!((engine.parent(bag), engine.parent(game.id("door"))), (Some(ogre), Some(bag)));
        assert_eq!(engine.get(bag), Some(&C(8)));
    }
}

#[test]
fn entities_without_a_name_are_remembered_too() {
    let mut game = Game::new(&[r#"{"components": {"a": 1}}"#; 3].join(","));
    let ids: Vec<_> = game.engine.query::<(EntityId, &A)>().map(|(id, _)| id).collect();
    game.engine.despawn(ids[0]);
    game.engine.add(ids[2], A(5)).unwrap();
    game.leave_and_return();
    assert_eq!(values_of_a(&game.engine), [1, 5]);
}

#[test]
fn what_is_carried_out_is_not_duplicated_and_stays_where_it_is_dropped() {
    let mut game = Game::new(ROOM);
    let coin = game.id("coin");
    game.engine.set_parent(coin, game.player).unwrap();
    game.leave_and_return();
    assert_eq!((game.names().as_str(), game.id("coin")), ("coin door hero orc", coin));

    game.go("yard");
    game.engine.set_parent(coin, None).unwrap();
    game.go("room");
    assert_eq!(game.names(), "door hero orc");
    game.go("yard");
    assert_eq!(game.names(), "coin hero");

    // Back at home, it gets patches again.
    game.engine.change_level("room", &game.options().replace_all_but([game.id("coin")])).unwrap();
    assert_eq!(game.patch(&ROOM.replace(r#""a": 1"#, r#""a": 2"#)), [""; 0]);
    assert_eq!((game.names().as_str(), &*game.json("coin", "a")), ("coin door hero orc", "2"));
}

#[test]
fn a_persistent_entity_stays_and_a_rider_leaves_its_mount_behind() {
    let mut game = Game::new(ROOM);
    let hud = game.engine.spawn(Entity::new().named("hud").with(Persistent));
    let heart = game.engine.spawn(Entity::new().named("heart"));
    game.engine.set_parent(heart, hud).unwrap();
    game.engine.set_parent(game.player, game.id("orc")).unwrap();
    game.go("yard");
    assert_eq!(game.names(), "heart hero hud");
    assert_eq!(game.engine.parent(game.player), None);
}

#[test]
fn a_rider_keeps_its_mount_through_a_reload_and_its_place_without_it() {
    let mut game = Game::new(ROOM);
    game.engine.set_parent(game.player, game.id("door")).unwrap();
    game.engine.reload_level("room").unwrap();
    assert_eq!(game.engine.parent(game.player), Some(game.id("door")));
    assert_eq!(game.json("hero", "spot"), "[0.0, 0.0]");
    game.go("yard");
    assert_eq!(game.json("hero", "spot"), "[5.0, 6.0]");
}

#[test]
fn added_children_follow_the_defined_ones() {
    let mut game = Game::new(
        r#"{"id": "path"}, {"id": "1", "parent": "path"}, {"id": "2", "parent": "path"}"#,
    );
    for name in ["3", "4"] {
        let id = game.engine.spawn(Entity::new().named(name));
        game.engine.set_parent(id, game.id("path")).unwrap();
    }
    for _ in 0..3 {
        game.leave_and_return();
        let children = game.engine.children(game.id("path"));
        assert_eq!(children.map(|id| game.name_of(id).unwrap()).collect::<String>(), "1234");
    }
}

#[test]
fn what_belongs_to_a_state_ends_with_it_in_a_level_that_was_left() {
    #[derive(Clone, PartialEq, Serialize, Deserialize)]
    enum Alert {
        Calm,
        Alarm,
    }
    #[derive(Serialize, Deserialize)]
    struct Siren;

    for ends in [false, true] {
        let mut game = Game::new(ROOM);
        game.engine.add_states("alert", Alert::Alarm).unwrap();
        game.engine.register_event::<Siren>("siren").unwrap();
        let light = game.engine.spawn(venus_ecs::StateScoped(Alert::Alarm));
        let glow = game.engine.spawn(A(1));
        game.engine.set_parent(glow, light).unwrap();
        let options = TimerOptions::new().owned_by(game.id("door")).in_state(Alert::Alarm);
        let timer = game.engine.emit_after_with(1.0, Siren, options).unwrap();
        game.go("yard");
        if ends {
            game.engine.set_state(Alert::Calm).unwrap();
            game.engine.set_state(Alert::Alarm).unwrap();
        }
        assert_eq!(game.go("room").conflicts, []);
        assert_eq!(game.engine.len(), if ends { 4 } else { 6 });
        assert_eq!(game.engine.time_left(timer).is_none(), ends);
    }
}

#[test]
fn the_player_arrives_at_the_entry_on_every_visit() {
    let mut game = Game::new(ROOM);
    let mut arrive = |change: fn(&mut Game)| {
        change(&mut game);
        game.go("yard");
        game.set("hero", "spot", "[0, 0]");
        let options = SceneOptions::new().arrive_at("door", game.player);
        game.engine.change_level("room", &options).unwrap();
        game.engine.get::<At>(game.player).unwrap().0
    };
    assert_eq!(arrive(|_| {}), [5.0, 6.0]);
    assert_eq!(arrive(|game| game.set("door", "spot.x", "8")), [8.0, 6.0]);
    let load = |game: &mut Game| {
        let cart = game.engine.spawn(At([100.0, 0.0]));
        game.engine.set_parent(game.id("door"), cart).unwrap();
    };
    assert_eq!(arrive(load), [108.0, 6.0]);
    assert_eq!(arrive(|game| game.despawn("door")), [5.0, 6.0]);
    assert_eq!(arrive(|_| {}), [5.0, 6.0]);
}

#[test]
fn a_scene_has_entries_too() {
    let mut engine = Engine::new();
    let player = engine.spawn(());
    let options = SceneOptions::new().arrive_at("door", player).replace_all_but([]);
    engine.spawn_scene_with(&level(ROOM), &options).unwrap();
    assert_eq!(engine.get(player), Some(&At([5.0, 6.0])));
}

#[test]
fn a_refused_change_names_its_cause_and_changes_nothing() {
    let mut game = Game::new(ROOM);
    let nested =
        r#"{"id": "boat"}, {"id": "deck", "parent": "boat", "components": {"spot": [1, 1]}}"#;
    game.engine.define_level("port", &level(nested)).unwrap();
    game.engine.define_level("maze", &level(r#"{"components": {"link": "minotaur"}}"#)).unwrap();
    game.engine.define_level_from("lost", std::path::PathBuf::from("no such level.json"));
    game.despawn("coin");
    let dead = game.engine.spawn(());
    game.engine.despawn(dead);
    let (before, options, player) = (game.engine.serialize().unwrap(), game.options(), game.player);
    let at = |entry| options.clone().arrive_at(entry, player);
    let cases = [
        ("rooom", options.clone(), r#"there is no level "rooom": did you mean "room"?"#),
        ("room", at("dor"), r#"level "room": there is no entry "dor": did you mean "door"?"#),
        ("room", at("coin"), "#[component(position)]"),
        ("port", at("deck"), "relative to its parent"),
        ("maze", options.clone(), r#"no entity is named "minotaur""#),
        ("lost", options.clone(), "can't read no such level.json"),
        ("yard", options.clone().bind("dog", dead), "is not alive"),
        ("yard", options.clone().bind_strict("dog", player), "is not used in the file"),
    ];
    for (name, options, message) in cases {
        assert_says(game.engine.change_level(name, &options), &[message]);
        assert_eq!(game.engine.serialize().unwrap(), before);
    }
    assert_says(game.engine.enter_level("room", &options), &["already present"]);
    assert_says(
        game.engine.leave_level("rom"),
        &[r#"no present level "rom": did you mean "room""#],
    );
    assert_says(game.engine.forget_level("yerd"), &[r#"did you mean "yard""#]);
    assert_says(
        game.engine.define_level("room", &level(r#"{"components": {"a": "x"}}"#)),
        &["room", "line 1"],
    );
    assert_eq!(game.engine.serialize().unwrap(), before);
    game.leave_and_return();
}

#[test]
fn leaving_fails_rather_than_lose_a_value() {
    let mut game = Game::new(ROOM);
    game.engine.add(game.id("orc"), NeverRegistered(1)).unwrap();
    let parts = [r#"level "room": entity "orc": `NeverRegistered`"#, "#[component(transient)]"];
    assert_says(game.engine.change_level("yard", &game.options()), &parts);
    game.engine.never_remember::<NeverRegistered>();
    game.leave_and_return();
}

#[test]
fn transient_things_are_left_out_as_in_a_save() {
    #[derive(Clone, Default, Component)]
    #[component(transient)]
    struct Cache;
    #[derive(Clone, Serialize, Deserialize, Component)]
    #[component(save = "cached in a level", requires(Cache))]
    struct Cached;

    let mut game = Game::new(ROOM);
    game.engine.spawn((Transient, NeverRegistered(1)));
    game.engine.add(game.id("coin"), Transient).unwrap();
    game.engine.add(game.id("orc"), Glow(1)).unwrap();
    game.engine.spawn(Entity::new().named("new").with(Cached));
    game.leave_and_return();
    assert_eq!(game.names(), "door hero new orc");
    assert!(!game.engine.has::<Glow>(game.id("orc")) && game.engine.has::<Cache>(game.id("new")));
}

#[test]
fn an_entity_or_a_type_can_opt_out() {
    #[derive(Clone, Serialize, Deserialize, Component)]
    #[component(save = "respawning bat", requires(NotRemembered))]
    struct Bat(i32);

    let room = format!(
        r#"{ROOM}, {{"id": "bat", "components": {{"respawning bat": 1}}}},
        {{"id": "wing", "parent": "bat"}}, {{"id": "rat", "components": {{"venus:not-remembered": null}}}}"#
    );
    let mut game = Game::with(&room, |engine| engine.never_remember::<Stats>());
    game.despawn("bat");
    game.despawn("coin");
    game.engine.add(game.id("rat"), A(5)).unwrap();
    game.set("orc", "monster stats.health", "1");
    game.set("orc", "b", "2");
    game.engine.spawn((Bat(2), Tag));
    game.engine.spawn(Entity::new().named("pet").with(Stats { health: 4, speed: 4 }));
    game.leave_and_return();
    assert_eq!(game.names(), "bat door hero orc pet rat wing");
    assert!(!game.engine.has::<A>(game.id("rat")));
    assert_eq!([game.json("orc", "monster stats.health"), game.json("orc", "b")], ["9", "2"]);
    assert_eq!(game.json("pet", "monster stats.health"), "4");
}

#[test]
fn a_level_can_opt_out_or_be_forgotten() {
    let play = |game: &mut Game| {
        game.despawn("coin");
        game.engine.spawn(Tag);
    };
    let mut game = Game::with(ROOM, |engine| engine.never_remember_level("room").unwrap());
    play(&mut game);
    game.go("yard");
    assert!(!game.go("room").is_first_visit);
    assert_eq!(game.names(), "coin door hero orc");

    let mut game = Game::new(ROOM);
    play(&mut game);
    game.go("yard");
    game.engine.forget_level("room").unwrap();
    assert!(!game.levels().has_visited("room") && game.levels().has_visited("yard"));
    assert!(game.go("room").is_first_visit);
    assert_eq!(game.names(), "coin door hero orc");

    play(&mut game);
    game.engine.forget_level("room").unwrap();
    assert_eq!(game.names(), "? door hero orc");
    assert!(game.go("room").is_first_visit);
    assert_eq!(game.names(), "coin door hero orc");
}

#[test]
fn a_new_game_forgets_every_level() {
    let mut game = Game::new(ROOM);
    game.despawn("coin");
    game.engine.add(game.player, Link(game.id("orc"))).unwrap();
    game.go("yard");
    game.engine.spawn(Tag);
    assert!(game.engine.new_game("room", &SceneOptions::new()).unwrap().is_first_visit);
    game.engine.__validate().unwrap();
    assert_eq!(game.names(), "coin door orc");
    assert!(!game.levels().has_visited("yard"));
    assert!(!game.engine.serialize().unwrap().contains("reserved"));
}

#[test]
fn a_new_game_does_not_duplicate_what_comes_along() {
    let mut game =
        Game::new(r#"{"id": "music", "components": {"venus:persistent": null}}, {"id": "sword"}"#);
    game.engine.set_parent(game.id("sword"), game.player).unwrap();
    game.go("yard");
    game.engine.new_game("room", &game.options()).unwrap();
    assert_eq!(game.names(), "hero music sword");
    game.engine.new_game("room", &SceneOptions::new()).unwrap();
    assert_eq!(game.names(), "music sword");
}

#[test]
fn a_subsystem_asks_for_a_change_and_handlers_and_hooks_follow_it() {
    struct Watch(Log);
    impl Subsystem for Watch {
        fn init(&mut self, init: &mut Init<Self>) -> Result<()> {
            init.on(|own, left: &LevelLeft, _, _| own.0.add(format!("left {}", left.name)));
            init.on(|own, entered: &LevelEntered, entities, _| {
                own.0.add(format!("entered {} with {}", entered.name, entities.len()))
            });
            init.on_enter(Requirements::group::<A>(), |own, _, _, _| own.0.add("coin came"));
            init.on_exit(Requirements::group::<A>(), |own, _, _, _| own.0.add("coin went"));
            Ok(())
        }
    }
    let (mut game, log) = (Game::new(ROOM), Log::default());
    game.engine.add_subsystem(Watch(log.clone())).unwrap();
    let (options, mut route) = (game.options(), vec!["nowhere", "room", "yard"]);
    let doors = once_a_tick("doors", move |_, tick| {
        tick.change_level(route.pop().unwrap(), &options);
        Ok(())
    });
    game.engine.add_subsystem(doors).unwrap();
    log.take();
    game.engine.step(0.1).unwrap();
    assert_eq!(log.take(), "coin went, left room, entered yard with 1");
    game.engine.step(0.1).unwrap();
    assert_eq!(log.take(), "coin came, left yard, entered room with 4");
    assert_says(game.engine.step(0.1), &["there is no level \"nowhere\""]);
    assert_eq!(game.levels().current(), Some("room"));
}

#[test]
fn a_timer_waits_with_its_owner() {
    #[derive(Debug, Serialize, Deserialize)]
    struct Fuse(EntityId);

    let (mut game, log) = (Game::new(ROOM), Log::default());
    let set_up = |engine: &mut Engine| {
        engine.register_event::<Fuse>("fuse").unwrap();
        let log = log.clone();
        let burn = handles("burn", move |Fuse(id), entities, _| {
            log.add(entities.entity(*id).unwrap().name().unwrap())
        });
        engine.add_subsystem(burn).unwrap();
    };
    set_up(&mut game.engine);
    let options = TimerOptions::new().owned_by(game.id("coin"));
    let timer = game.engine.emit_after_with(3.0, Fuse(game.id("door")), options).unwrap();
    game.engine.step(1.0).unwrap();
    game.go("yard");
    game.engine.step(10.0).unwrap();
    let save = game.engine.serialize().unwrap();
    assert_says(Game::engine(ROOM).deserialize(&save), &["left.room.timers", "fuse"]);
    game.engine = Game::engine(ROOM);
    set_up(&mut game.engine);
    game.engine.deserialize(&save).unwrap();

    game.go("room");
    assert!((game.engine.time_left(timer).unwrap() - 2.0).abs() < 1e-4);
    game.engine.step(1.0).unwrap();
    assert_eq!(log.take(), "");
    game.engine.step(1.0).unwrap();
    assert_eq!(log.take(), "door");
}

#[test]
fn the_resources_that_a_level_names_are_part_of_it() {
    let mut game = Game::new("");
    let text = |score, y| {
        format!(
            r#"{{"resources": {{"score": {score}, "point": {{"x": 1, "y": {y}}}}}, "entities": []}}"#
        )
    };
    game.engine.define_level("room", &text(1, 1)).unwrap();
    game.go("room");
    game.engine.resource_mut::<Point>().unwrap().x = 5.0;
    game.go("yard");
    game.engine.insert_resource(Score(70));
    game.engine.define_level("room", &text(2, 2)).unwrap();
    game.go("room");
    assert_eq!(game.engine.resource::<Point>().unwrap(), &Point { x: 5.0, y: 2.0 });
    assert_eq!(game.engine.resource::<Score>().unwrap(), &Score(2));
}

#[test]
fn a_source_is_read_when_first_needed_and_again_by_a_reload() {
    let (mut game, reads) = (Game::new(""), Rc::new(Cell::new(0)));
    let counter = reads.clone();
    game.engine.define_level_from("cave", move |_: &Engine| {
        counter.set(counter.get() + 1);
        Ok(level(&format!(r#"{{"id": "sign", "components": {{"a": {}}}}}"#, counter.get())))
    });
    assert_eq!(reads.get(), 0);
    for name in ["cave", "yard", "cave"] {
        game.go(name);
    }
    assert_eq!(game.json("sign", "a"), "1");
    game.engine.reload_level("cave").unwrap();
    assert_eq!(game.json("sign", "a"), "2");
    game.go("yard");
    assert_eq!(game.engine.reload_level("cave").unwrap(), None);
    game.go("cave");
    assert_eq!(game.json("sign", "a"), "3");
}

#[test]
fn a_reload_keeps_the_player_and_the_ids_and_a_broken_file_keeps_the_level() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("cave.json");
    std::fs::write(&path, level(ROOM)).unwrap();
    let mut game = Game::new("");
    game.engine.define_level_from("cave", path.clone());
    game.engine.change_level("cave", &game.options().on_layer(3)).unwrap();
    game.despawn("coin");
    game.set("orc", "monster stats.health", "3");
    let (orc, loose) = (game.id("orc"), game.engine.spawn(NeverRegistered(1)));

    std::fs::write(&path, level(&ROOM.replace(r#""speed": 2"#, r#""speed": 4"#))).unwrap();
    game.engine.reload_level("cave").unwrap();
    game.engine.__validate().unwrap();
    assert_eq!(game.engine.get(orc), Some(&Stats { health: 3, speed: 4 }));
    assert_eq!((game.names().as_str(), game.layer_of(orc)), ("? door hero orc", Some(3)));

    std::fs::write(&path, "{\n\"entities\": [").unwrap();
    assert_says(game.engine.reload_level("cave"), &["cave.json:2:"]);
    game.engine.despawn(loose);
    game.go("yard");
    game.go("cave");
    assert_eq!(game.json("orc", "monster stats"), r#"{"health": 3, "speed": 4}"#);
}

#[test]
fn remembered_layers_follow_the_level() {
    let mut game = Game::new(ROOM);
    game.engine.spawn(Entity::new().named("bag").on_layer(1));
    game.engine.change_level("room", &game.options().on_layer(10)).unwrap();
    assert_eq!(["orc", "bag"].map(|name| game.layer_of(game.id(name))), [Some(10), Some(11)]);
}
