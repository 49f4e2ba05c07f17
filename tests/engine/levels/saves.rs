use venus_ecs::serde_json::{self, Value, json};

use super::*;

const ROOM: &str = r#"
    {"id": "coin", "components": {"a": 1}},
    {"id": "rock", "components": {"a": 12345}},
    {"id": "orc", "components": {"monster stats": {"health": 9, "speed": 2}, "b": 12345}}"#;

fn left_save() -> String {
    let mut game = Game::new(ROOM);
    game.despawn("coin");
    game.set("orc", "monster stats.health", "3");
    game.go("yard");
    game.engine.serialize().unwrap()
}

#[test]
fn a_save_holds_only_the_differences_as_plain_json() {
    let save: Value = serde_json::from_str(&left_save()).unwrap();
    let stats = json!({"was": {"health": 9, "speed": 2}, "now": {"health": 3}});
    let expected = json!([
        {"in_file": {"name": "coin"}, "is": "gone"},
        {"in_file": {"name": "orc"}, "components": {"monster stats": stats}},
    ]);
    assert_eq!(save["resources"]["venus:levels"]["left"]["room"]["entities"], expected);
    assert!(!left_save().contains("12345"));
}

#[test]
fn a_load_checks_the_differences() {
    let cases = [
        (r#""health": 3"#, r#""helth": 3"#, r#"did you mean "health""#),
        (
            r#""health": 3"#,
            r#""health": "low""#,
            "left.room.entities.1.components.monster stats.health",
        ),
        ("monster stats", "monster stat", r#"did you mean "monster stats""#),
        (r#""gone""#, r#""gon""#, r#"did you mean "gone""#),
        (r#""room": {"#, r#""room": {"versions": {"monster stats": 7}, "#, "update the game"),
        (r#""room": {"#, r#""yard": {"#, "listed twice"),
    ];
    for (right, wrong, message) in cases {
        let error = load_error(&left_save().replace(right, wrong));
        assert!(error.to_string().contains(message), "{error}");
        assert_eq!(error.component.as_deref(), Some("venus:levels"));
    }
}

#[test]
fn each_remembered_entity_has_its_own_line_which_an_error_names() {
    let save = left_save().replace("\"health\": 3", "\"helth\": 3");
    let line = save.lines().nth(load_error(&save).line - 1).unwrap();
    assert!(line.trim_start().starts_with(r#"{"in_file": {"name": "orc"}"#), "{line}");
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Component)]
#[component(save = "vigour", formerly = "old stats", version = 2, migrate(1 = to_share))]
struct Vigour {
    share: f32,
    speed: i32,
    #[serde(default)]
    foe: EntityId,
}

#[derive(Deserialize)]
struct OldStats {
    health: i32,
    speed: i32,
}

fn to_share(old: OldStats) -> Result<Vigour> {
    ensure!(old.health >= 0, "it is dead");
    Ok(Vigour { share: old.health as f32 / 12.0, speed: old.speed * 10, foe: EntityId::NONE })
}

#[test]
fn the_differences_are_migrated_whether_the_level_was_left_or_present() {
    let mut present = Game::new(ROOM);
    present.set("orc", "monster stats.health", "3");
    for save in [left_save(), present.engine.serialize().unwrap()] {
        let room = r#"{"id": "orc", "components": {"vigour": {"share": 0.75, "speed": 55}}}"#;
        let mut game = Game { engine: Game::engine(room), player: present.player };
        let old = save.replace("monster stats", "old stats");
        assert_says(
            game.engine.deserialize(&old.replace("\"health\": 3", "\"health\": -3")),
            &["it is dead"],
        );
        game.engine.deserialize(&old).unwrap();
        game.load_with(room);
        game.leave_and_return();
        let vigour = Vigour { share: 0.25, speed: 55, foe: EntityId::NONE };
        assert_eq!(game.engine.get(game.id("orc")), Some(&vigour));
        game.go("yard");
        assert!(game.remembered().contains(r#""versions": {"vigour": 2}"#));
    }
}

#[test]
fn a_dropped_type_is_skipped_and_an_unknown_one_is_kept_on_request() {
    let (save, room) =
        (left_save().replace("monster stats", "modded"), ROOM.replace("monster stats", "modded"));
    let load = |change: fn(&mut venus_ecs::SaveSettings)| {
        let mut engine = Engine::new();
        change(engine.save_settings_mut());
        engine.define_level("room", &level(&room)).unwrap();
        engine.deserialize(&save).unwrap();
        assert_eq!(engine.serialize().unwrap(), save);
        let options = SceneOptions::new().replace_all_but(engine.find("hero"));
        assert_eq!(engine.change_level("room", &options).unwrap().conflicts, []);
        engine.serialize_scene(engine.find("orc")).unwrap()
    };
    assert!(!load(|settings| _ = settings.dropped.insert("modded".into())).contains("modded"));
    assert!(load(|settings| settings.keep_unknown = true).contains(r#""health": 3"#));
}

#[test]
fn a_value_that_would_not_come_back_fails_the_change_of_level() {
    #[derive(Clone, Serialize, Deserialize, Component)]
    #[component(save = "ambiguous in a level")]
    #[serde(untagged)]
    enum Ambiguous {
        Wide(u16),
        Narrow(u8),
    }
    let mut game = Game::new(ROOM);
    game.engine.add(game.id("orc"), Ambiguous::Narrow(1)).unwrap();
    assert_says(
        game.engine.change_level("yard", &game.options()),
        &["\"orc\"", "would come back as"],
    );
}

#[test]
fn a_file_without_levels_starts_with_none_and_a_scene_leaves_them_alone() {
    let mut game = Game::new(ROOM);
    game.engine.spawn_scene(&left_save()).unwrap();
    assert_eq!(game.levels().current(), Some("room"));
    for file in [level("{}"), Engine::new().serialize().unwrap()] {
        game.engine.deserialize(&left_save()).unwrap();
        game.engine.deserialize(&file).unwrap();
        assert!(game.levels().current().is_none() && !game.levels().has_visited("room"));
    }
}

#[test]
fn a_reserved_id_that_is_in_use_after_an_edit_by_hand_is_not_given_out_again() {
    let mut game = Game::new(ROOM);
    let orc = game.id("orc");
    game.engine.add(game.player, Link(orc)).unwrap();
    game.go("yard");
    let save = game.engine.serialize().unwrap().replace(&orc.to_string(), &game.player.to_string());
    game.engine.deserialize(&save).unwrap();
    game.go("room");
    assert_eq!(game.names(), "coin hero orc rock");
}

#[test]
fn the_hash_that_finds_an_entity_without_a_name_never_changes() {
    let mut game = Game::new(r#"{"layer": 1, "components": {"a": 1, "spot": [1.5, 2.0]}}"#);
    game.engine.despawn(game.engine.single::<(EntityId, &A)>().unwrap().0);
    game.go("yard");
    assert!(
        game.remembered().contains(r#"{"text": [48138010388825, 0]}"#),
        "{}",
        game.remembered()
    );
}

#[test]
fn a_load_changes_no_later_byte_when_a_versioned_type_has_left_the_level() {
    let mut game = Game::new(ROOM);
    let vigour = Vigour { share: 1.0, speed: 1, foe: EntityId::NONE };
    game.engine.spawn(Entity::new().named("pet").with(vigour));
    game.leave_and_return();
    game.despawn("pet");
    let mut loaded = Game { engine: Game::engine(ROOM), player: game.player };
    loaded.engine.deserialize(&game.engine.serialize().unwrap()).unwrap();
    let [running, loaded] = [game, loaded].map(|mut game| {
        game.go("yard");
        game.engine.serialize().unwrap()
    });
    assert_eq!(loaded, running);
}
