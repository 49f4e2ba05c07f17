use venus_ecs::LevelStreaming;

use super::*;

/// Three fields of 100 by 100 in a row, each with a tree, an apple on it, and a cloud far to the left.
fn world() -> Game {
    let mut engine = Game::engine("");
    for (name, x) in [("a", 0.0), ("b", 100.0), ("c", 200.0)] {
        let text = level(
            r#"{"id": "tree N", "components": {"spot": [10.1, 10], "link": "player"}},
            {"id": "apple N", "parent": "tree N", "components": {"spot": [1, 2]}},
            {"id": "cloud N", "components": {"spot": [-50, 5]}}"#,
        );
        engine.define_level(name, &text.replace('N', name)).unwrap();
        engine.place_level(name, [x, 0.0], [100.0, 100.0]).unwrap();
    }
    let player = engine.spawn(Entity::new().named("hero").with((At([50.0; 2]), Tag)));
    Game { engine, player }
}

fn enter(game: &mut Game, name: &str) {
    assert_eq!(game.engine.enter_level(name, &game.options()).unwrap().conflicts, []);
}

fn present(game: &Game) -> String {
    game.engine.__validate().unwrap();
    game.levels().present().collect::<Vec<_>>().join(" ")
}

#[test]
fn levels_lie_at_their_offsets_and_come_and_go_one_by_one() {
    let mut game = world();
    enter(&mut game, "a");
    game.engine.enter_level("b", &game.options().arrive_at("tree b", game.player)).unwrap();
    assert_eq!(
        [game.json("hero", "spot"), game.json("apple b", "spot")],
        ["[110.1, 10.0]", "[1.0, 2.0]"]
    );
    game.engine.leave_level("b").unwrap();
    assert_eq!(game.names(), "apple a cloud a hero tree a");
    assert!(game.engine.resource_json("venus:levels.left.b.entities").unwrap() == "[]");
}

#[test]
fn an_entity_goes_with_the_level_that_it_stands_in() {
    let mut game = world();
    enter(&mut game, "a");
    enter(&mut game, "b");
    game.engine.spawn(Entity::new().named("stone").with(At([150.0, 50.0])));
    game.engine.spawn(Entity::new().named("music"));
    game.set("tree a", "spot.x", "160");
    game.engine.leave_level("a").unwrap();
    assert_eq!(game.names(), "apple a apple b cloud b hero music stone tree a tree b");
    game.engine.leave_level("b").unwrap();
    enter(&mut game, "a");
    assert_eq!(game.names(), "cloud a hero music");

    enter(&mut game, "b");
    game.set("tree a", "spot.x", "60");
    game.go("yard");
    game.go("b");
    assert_eq!(game.names(), "apple b cloud b hero stone tree b");
    game.go("a");
    assert_eq!(game.names(), "apple a cloud a hero music tree a");
    assert_eq!(game.target_of("tree a"), Some("hero"));
}

#[test]
fn what_was_remembered_moves_with_the_level() {
    let mut game = world();
    game.go("b");
    game.set("tree b", "spot.y", "20");
    game.set("apple b", "spot.x", "3");
    game.engine.spawn(Entity::new().named("stone").with(At([150.0, 50.0])));
    game.engine.place_level("b", [1000.0, 500.0], [100.0, 100.0]).unwrap();
    game.engine.change_level("b", &game.options()).unwrap();
    let positions = ["tree b", "apple b", "stone", "cloud b"].map(|name| game.json(name, "spot"));
    assert_eq!(positions, ["[1010.1, 520.0]", "[3.0, 2.0]", "[1050.0, 550.0]", "[950.0, 505.0]"]);
}

#[test]
fn a_place_that_cannot_work_is_refused() {
    let mut game = Game::new(r#"{"components": {"point": {"x": 1, "y": 1}}}"#);
    assert_says(game.engine.place_level("room", [f32::NAN, 0.0], [1.0, 1.0]), &["must be finite"]);
    game.engine.place_level("room", [5.0, 0.0], [1.0, 1.0]).unwrap();
    assert_says(game.engine.reload_level("room"), &["#[component(position)]"]);
}

#[test]
fn streaming_follows_the_player_and_rests_indoors() {
    let mut game = world();
    game.engine.add_subsystem(LevelStreaming::<Tag>::new(20.0).bind("player")).unwrap();
    let walk = |game: &mut Game, x: f32| {
        game.set("hero", "spot.x", &x.to_string());
        game.engine.step(0.1).unwrap();
        present(game)
    };
    assert_eq!(walk(&mut game, 50.0), "a");
    game.despawn("apple a");
    let route =
        [(80.0, "a b"), (75.0, "a b"), (125.0, "a b"), (131.0, "b"), (290.0, "c"), (0.0, "a")];
    for (x, levels) in route {
        assert_eq!(walk(&mut game, x), levels, "at {x}");
    }
    assert_eq!(
        (game.names().as_str(), game.target_of("tree a")),
        ("cloud a hero tree a", Some("hero"))
    );
    game.go("yard");
    assert_eq!(walk(&mut game, 100.0), "yard");
    game.go("a");
    assert_eq!(walk(&mut game, 100.0), "a b");
    game.engine.reload_level("a").unwrap();
    assert_eq!(present(&game), "a b");
    // A level without a place that was only added, such as a HUD, doesn't stop it.
    enter(&mut game, "room");
    assert_eq!([walk(&mut game, 900.0), walk(&mut game, 250.0)], ["room", "room c"]);
}

#[test]
fn a_player_that_was_bound_or_arrived_goes_with_no_level() {
    let mut game = world();
    game.engine.enter_level("a", &game.options()).unwrap();
    let (tree, guest) = (game.id("tree a"), game.engine.spawn(Entity::new().named("guest")));
    let options = SceneOptions::new().bind("player", tree).arrive_at("tree b", guest);
    game.engine.enter_level("b", &options).unwrap();
    game.engine.leave_level("a").unwrap();
    game.engine.reload_level("b").unwrap();
    game.engine.leave_level("b").unwrap();
    assert_eq!(game.names(), "apple a guest hero tree a");
}

#[test]
fn each_level_remembers_its_own_value_of_a_resource_that_both_name() {
    let mut game = world();
    for (name, score) in [("a", 1), ("b", 2)] {
        let text = format!(r#"{{"resources": {{"score": {score}}}, "entities": []}}"#);
        game.engine.define_level(name, &text).unwrap();
    }
    enter(&mut game, "a");
    game.engine.insert_resource(Score(7));
    enter(&mut game, "b");
    let save = game.engine.serialize().unwrap();
    game.engine.deserialize(&save).unwrap();
    for (name, score) in [("a", 7), ("b", 2)] {
        game.go(name);
        assert_eq!(game.engine.resource::<Score>().unwrap(), &Score(score));
    }
}
