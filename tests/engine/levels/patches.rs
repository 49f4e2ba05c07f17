use venus_ecs::serde_json::{self, Value};

use super::*;

const NONE: [&str; 0] = [];

fn orc(health: i32, speed: i32) -> String {
    format!(
        r#"{{"id": "orc", "components": {{"monster stats": {{"health": {health}, "speed": {speed}}}}}}}"#
    )
}

#[test]
fn what_the_player_did_not_change_comes_from_the_patch() {
    let mut game = Game::new(&format!(r#"{}, {{"id": "coin"}}, {{"id": "old"}}"#, orc(9, 2)));
    game.set("orc", "monster stats.health", "3");
    game.despawn("coin");
    let patched =
        format!(r#"{{"id": "new"}}, {{"id": "coin", "components": {{"a": 1}}}}, {}"#, orc(20, 5));
    assert_eq!(game.patch(&patched), NONE);
    assert_eq!(game.names(), "hero new orc");
    assert_eq!(game.engine.get(game.id("orc")), Some(&Stats { health: 3, speed: 5 }));
    assert_eq!(game.patch(&orc(30, 6)), NONE);
    assert_eq!(game.engine.get(game.id("orc")), Some(&Stats { health: 3, speed: 6 }));
}

#[test]
fn the_level_of_the_save_resumes_to_the_byte_and_is_patched_at_its_next_entry() {
    let mut game = Game::new(&format!(r#"{}, {{"id": "old"}}"#, orc(9, 2)));
    game.set("orc", "monster stats.health", "3");
    game.load_with(&format!(r#"{}, {{"id": "new"}}"#, orc(20, 5)));
    assert_eq!(game.names(), "hero old orc");
    game.leave_and_return();
    assert_eq!(game.names(), "hero new orc");
    assert_eq!(game.engine.get(game.id("orc")), Some(&Stats { health: 3, speed: 5 }));
}

#[test]
fn patch_level_reloads_only_a_level_whose_definition_differs() {
    let rest = r#"{"id": "coin"}, {"id": "bat", "components": {"venus:not-remembered": null}},
        {"id": "sign", "components": {"link": "coin"}}, {"id": "ink", "parent": "coin"}"#;
    let mut game = Game::new(&format!("{}, {rest}", orc(9, 2)));
    game.set("orc", "monster stats.health", "3");
    game.despawn("coin");
    game.despawn("bat");
    game.load_with(&format!("{}, /* reworded */\r\n {rest}", orc(9, 2)));
    let save = game.engine.serialize().unwrap();
    assert_eq!(game.engine.patch_level("room").unwrap(), None);
    assert_eq!(game.engine.serialize().unwrap(), save);

    let relinked = rest.replace(r#""link": "coin""#, r#""link": "orc""#);
    for (speed, rest) in [(5, rest), (5, &relinked)] {
        game.load_with(&format!("{}, {rest}", orc(9, speed)));
        assert!(game.engine.patch_level("room").unwrap().is_some());
        assert_eq!(game.engine.get(game.id("orc")), Some(&Stats { health: 3, speed }));
        assert_eq!(game.engine.patch_level("room").unwrap(), None);
    }
    assert_eq!((&*game.names(), game.target_of("sign")), ("bat hero orc sign", Some("orc")));
}

#[test]
fn a_patched_prefab_reaches_its_instances() {
    let mut game = Game::new("");
    let define = |game: &mut Game, speed| {
        game.engine.define_prefab("orc", Prefab::new().with(Stats { health: 9, speed })).unwrap();
    };
    define(&mut game, 2);
    game.engine.define_level("room", &level(r#"{"prefab": "orc"}"#)).unwrap();
    game.go("room");
    game.engine.single_mut::<&mut Stats>().unwrap().health = 3;
    define(&mut game, 5);
    game.leave_and_return();
    assert_eq!(game.engine.single::<&Stats>().unwrap(), &Stats { health: 3, speed: 5 });
}

#[test]
fn entities_are_matched_by_name_then_by_id_then_by_text() {
    let with_ids = |entities: &str| format!(r#"{{"ids": {{}}, "entities": [{entities}]}}"#);
    let cases = [
        // The file was written anew, with other ids.
        (
            with_ids(r#"{"id": "1v1", "name": "x", A}, {"id": "2v1"}"#),
            with_ids(r#"{"id": "1v1"}, {"id": "2v1", "name": "x", A}"#),
        ),
        (
            with_ids(r#"{"id": "1v1", "name": "x", A}"#),
            with_ids(r#"{"id": "0v1"}, {"id": "1v1", "name": "y", A}"#),
        ),
        (with_ids(r#"{"id": "0v1", A}"#), with_ids(r#"{"id": "0v1"}, {"id": "1v1", A}"#)),
        (
            with_ids(r#"{"id": "1v1", A}"#),
            with_ids(r#"{"id": "0v1"}, {"id": "1v1", "layer": 1, A}"#),
        ),
        // An editor has turned a typed id into a name.
        (level(r#"{"id": "x", A}"#), with_ids(r#"{"id": "7v1", "name": "x", A}"#)),
        (level(r#"{"id": "x", A}"#), level(r#"{"name": "x"}, {"id": "x", A}"#)),
        (level(r#"{"layer": 1, A}"#), level("{}, {A,\r\n \"layer\":1.0 /* moved */}")),
        (level("{A}"), level(r#"{}, {"id": "named at last", A}"#)),
    ];
    for (old, new) in cases {
        let mut game = Game::new("");
        for text in [&old, &new] {
            game.engine
                .define_level("room", &text.replace('A', r#""components": {"a": 1}"#))
                .unwrap();
            game.leave_and_return();
            game.engine.single_mut::<&mut A>().unwrap().0 += 1;
        }
        assert_eq!(values_of_a(&game.engine), [3], "{old} to {new}");
    }
}

#[test]
fn the_game_is_told_of_each_change_that_no_longer_fits() {
    let told = |old: &str, play: fn(&mut Game), new: &str| {
        let mut game = Game::new(old);
        play(&mut game);
        let conflicts = game.patch(new).join("; ");
        game.leave_and_return();
        conflicts
    };
    let hurt = |game: &mut Game| game.set("orc", "monster stats.health", "3");
    assert_eq!(told(&orc(9, 2), hurt, ""), r#"entity "orc": the patch has removed it"#);
    assert_eq!(
        told(&orc(9, 2), hurt, r#"{"id": "orc"}"#),
        r#"entity "orc", `monster stats`: the definition no longer has it"#
    );
    assert_eq!(told(&orc(9, 2), |game| game.despawn("orc"), ""), "");
    let twins = r#"{"name": "orc"}, {"name": "orc"}"#;
    assert!(
        told(&orc(9, 2), |game| game.despawn("orc"), twins)
            .contains("several entities have its name")
    );
    let collect = |game: &mut Game| {
        _ = game.engine.despawn(game.engine.single::<(EntityId, &A)>().unwrap().0)
    };
    let (old, new) = (r#"{"components": {"a": 1}}"#, r#"{"components": {"a": 2}}"#);
    assert!(told(old, collect, new).starts_with("an entity without a name: the patch has changed"));
    let aim = |game: &mut Game| _ = game.engine.add(game.player, Link(game.id("orc")));
    assert!(told(&orc(9, 2), aim, "").contains("the references to it are dead"));

    let pair = r#"{"id": "cart", "components": {"spot": [1, 1]}}, {"id": "box", "components": {"spot": [2, 2]}}"#;
    let loaded = pair.replace(r#""box","#, r#""box", "parent": "cart","#);
    let reversed = pair.replace(r#""cart","#, r#""cart", "parent": "box","#);
    let load = |game: &mut Game| game.engine.set_parent(game.id("box"), game.id("cart")).unwrap();
    assert!(
        told(pair, |game| game.set("box", "spot.x", "9"), &loaded)
            .contains("`spot`: it is relative to a parent")
    );
    assert!(told(pair, load, &reversed).contains("made its parent one of its descendants"));
    assert!(told(pair, load, r#"{"id": "box"}"#).contains("has removed its parent"));
    let wreck = |game: &mut Game| {
        game.despawn("cart");
        game.engine.add(game.id("box"), Tag).unwrap();
    };
    assert!(told(pair, wreck, &loaded).contains("the child of an entity that is gone"));
}

#[test]
fn a_conflict_holds_what_was_remembered() {
    let mut game = Game::new(&orc(9, 2));
    game.set("orc", "monster stats.health", "3");
    game.go("yard");
    game.load_with("");
    let remembered: Value = serde_json::from_str(&game.go("room").conflicts[0].remembered).unwrap();
    assert_eq!(remembered["components"]["monster stats"]["now"]["health"], 3);
}

#[test]
fn a_new_child_of_a_collected_entity_does_not_appear() {
    let mut game = Game::new(r#"{"id": "coin"}"#);
    game.despawn("coin");
    assert_eq!(game.patch(r#"{"id": "coin"}, {"id": "shine", "parent": "coin"}"#), NONE);
    assert_eq!(game.names(), "hero");
}

#[derive(Clone, Serialize, Deserialize)]
enum Mood {
    Calm,
    Hunts { speed: u8, range: u8 },
    Flees(u8),
    Sleeps(u8),
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(tag = "kind")]
enum Loot {
    Gold { count: u8 },
    Gems { count: u8 },
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(tag = "is", content = "count")]
enum Prize {
    Gold(u8),
    Gems(u8),
}

#[derive(Clone, Serialize, Deserialize)]
struct Item {
    name: String,
    count: u8,
}

#[derive(Clone, Default, Serialize, Deserialize, Component)]
#[component(save = "mixed fields")]
#[serde(default)]
struct Mixed {
    mood: Option<Mood>,
    list: Vec<String>,
    pairs: Vec<Stats>,
    map: std::collections::BTreeMap<String, u8>,
    point: [f32; 2],
    ids: Vec<u8>,
    stacks: Vec<(String, u8)>,
    loot: Option<Loot>,
    prize: Option<Prize>,
    item: Option<Item>,
    items: Vec<Item>,
    twice: Option<Option<u8>>,
}

#[test]
fn values_are_merged_field_by_field() {
    let hunts = |speed, range| format!(r#"{{"Hunts": {{"speed": {speed}, "range": {range}}}}}"#);
    let pairs = |all: &[(u8, u8)]| {
        let all = all.iter().map(|(a, b)| format!(r#"{{"health": {a}, "speed": {b}}}"#));
        format!("[{}]", all.collect::<Vec<_>>().join(", "))
    };
    let [loot, prize, item] = ["kind", "is", "name"]
        .map(|key| move |text, count| format!(r#"{{"{key}": "{text}", "count": {count}}}"#));
    // The field, its old definition, the player's value, the new definition, the result, and the conflict.
    let cases: &[[&str; 6]] = &[
        ["point", "[1.0, 1.0]", "[2.0, 1.0]", "[3.0, 3.0]", "[2.0, 3.0]", ""],
        ["ids", "[1, 2, 3]", "[0, 2, 3]", "[3, 1, 2]", "[0, 2, 3]", ""],
        [
            "stacks",
            r#"[["potion", 3]]"#,
            r#"[["potion", 2]]"#,
            r#"[["bomb", 3]]"#,
            r#"[["potion", 2]]"#,
            "",
        ],
        ["loot", &loot("Gold", 5), &loot("Gold", 4), &loot("Gems", 5), &loot("Gems", 5), "loot"],
        ["loot", &loot("Gold", 5), &loot("Gems", 5), &loot("Gold", 9), &loot("Gems", 5), ""],
        [
            "prize",
            &prize("Gold", 5),
            &prize("Gold", 4),
            &prize("Gems", 5),
            &prize("Gems", 5),
            "prize",
        ],
        ["prize", &prize("Gold", 5), &prize("Gems", 5), &prize("Gold", 9), &prize("Gems", 5), ""],
        // A string that is no tag merges like any field.
        ["item", &item("key", 1), &item("key", 2), &item("old key", 1), &item("old key", 2), ""],
        [
            "items",
            &format!("[{}, {}]", item("key", 1), item("potion", 3)),
            &format!("[{}, {}]", item("potion", 2), item("gem", 3)),
            &format!("[{}, {}]", item("key", 1), item("potion", 50)),
            &format!("[{}, {}]", item("potion", 2), item("gem", 3)),
            "",
        ],
        // The patch has changed the length, and the player's object is found by its string.
        [
            "items",
            &format!("[{}, {}]", item("key", 1), item("potion", 3)),
            &format!("[{}, {}]", item("key", 1), item("potion", 2)),
            &format!("[{}, {}, {}]", item("potion", 5), item("gem", 1), item("key", 4)),
            &format!("[{}, {}, {}]", item("potion", 2), item("gem", 1), item("key", 4)),
            "",
        ],
        [
            "items",
            &format!("[{}, {}]", item("key", 1), item("potion", 3)),
            &format!("[{}, {}]", item("key", 1), item("potion", 2)),
            &format!("[{}]", item("key", 2)),
            &format!("[{}]", item("key", 2)),
            "items.1",
        ],
        [
            "items",
            &format!("[{}]", item("potion", 3)),
            &format!("[{}]", item("potion", 2)),
            &format!("[{}, {}]", item("potion", 9), item("potion", 3)),
            &format!("[{}]", item("potion", 2)),
            "",
        ],
        [
            "items",
            &format!("[{}]", item("potoin", 3)),
            &format!("[{}]", item("potoin", 0)),
            &format!("[{}, {}]", item("potion", 3), item("gem", 1)),
            &format!("[{}]", item("potoin", 0)),
            "",
        ],
        ["twice", "1", r#"{"$some": null}"#, "2", r#"{"$some": null}"#, ""],
        ["twice", "null", "1", "2", "1", ""],
        [
            "map",
            r#"{"a": 1, "b": 1}"#,
            r#"{"b": 2, "c": 1}"#,
            r#"{"a": 5, "b": 1, "d": 1}"#,
            r#"{"b": 2, "c": 1, "d": 1}"#,
            "",
        ],
        [
            "map",
            r#"{"a": 1, "b": 1}"#,
            r#"{"a": 2, "b": 2}"#,
            r#"{"b": 1}"#,
            r#"{"b": 2}"#,
            "map.a",
        ],
        [
            "map",
            r#"{"$replace": 1}"#,
            r#"{"$replace": 2}"#,
            r#"{"$replace": 1}"#,
            r#"{"$replace": 2}"#,
            "",
        ],
        ["mood", &hunts(1, 1), &hunts(2, 1), &hunts(1, 3), &hunts(2, 3), ""],
        ["mood", &hunts(1, 1), r#"{"Flees": 1}"#, &hunts(1, 3), r#"{"Flees": 1}"#, ""],
        ["mood", &hunts(1, 1), r#"{"Flees": 1}"#, r#"{"Sleeps": 1}"#, r#"{"Flees": 1}"#, ""],
        ["mood", &hunts(1, 1), r#"{"Flees": 1}"#, r#""Calm""#, r#"{"Flees": 1}"#, ""],
        ["mood", &hunts(1, 1), &hunts(2, 1), r#"{"Sleeps": 1}"#, r#"{"Sleeps": 1}"#, "mood.Hunts"],
        ["mood", &hunts(1, 1), &hunts(2, 1), "null", "null", "mood"],
        ["list", r#"["a", "b"]"#, r#"["a"]"#, r#"["a", "b", "c"]"#, r#"["a"]"#, ""],
        ["list", r#"["a", "b"]"#, r#"["x", "b"]"#, r#"["a", "y"]"#, r#"["x", "y"]"#, ""],
        [
            "pairs",
            &pairs(&[(1, 1), (2, 2)]),
            &pairs(&[(0, 1), (2, 2)]),
            &pairs(&[(1, 5), (2, 2)]),
            &pairs(&[(0, 5), (2, 2)]),
            "",
        ],
        // The patch has swapped the elements, so the player's change must not land on the other one.
        [
            "pairs",
            &pairs(&[(1, 1), (1, 2)]),
            &pairs(&[(0, 1), (1, 2)]),
            &pairs(&[(1, 2), (1, 1)]),
            &pairs(&[(0, 1), (1, 2)]),
            "",
        ],
    ];
    for [field, was, now, patched, merged, conflict] in cases {
        let room = |json| {
            format!(r#"{{"id": "x", "components": {{"mixed fields": {{"{field}": {json}}}}}}}"#)
        };
        let (mut game, path) = (Game::new(&room(was)), format!("mixed fields.{field}"));
        game.set("x", &path, now);
        let told = game.patch(&room(patched));
        assert_eq!(game.json("x", &path), *merged, "{was} became {now} and {patched}");
        let expected = format!(
            r#"entity "x", `mixed fields.{conflict}`: the patch has removed or replaced it"#
        );
        assert_eq!(told, Vec::from_iter((!conflict.is_empty()).then_some(expected)));
    }
}

#[test]
fn a_merge_that_the_type_refuses_leaves_the_definition() {
    #[derive(Clone, Serialize, Deserialize, Component)]
    #[component(save = "checked span")]
    #[serde(try_from = "(u8, u8)")]
    struct Span(u8, u8);
    impl TryFrom<(u8, u8)> for Span {
        type Error = &'static str;
        fn try_from((low, high): (u8, u8)) -> Result<Self, Self::Error> {
            if low <= high { Ok(Self(low, high)) } else { Err("it is reversed") }
        }
    }
    let room = |span| format!(r#"{{"id": "x", "components": {{"checked span": {span}}}}}"#);
    let mut game = Game::new(&room("[1, 9]"));
    game.set("x", "checked span", "[8, 9]");
    assert!(game.patch(&room("[1, 5]"))[0].contains("it is reversed"));
    assert_eq!(game.json("x", "checked span"), "[1, 5]");
}

#[test]
fn an_entity_that_was_away_during_a_patch_gets_it_once_it_is_back() {
    let mut game = Game::new(&orc(9, 2));
    let with_orc = game.options().bind("orc", game.id("orc"));
    game.set("orc", "monster stats.health", "3");
    game.engine.change_level("yard", &with_orc).unwrap();
    game.load_with(&orc(9, 5));
    for name in ["room", "yard", "room"] {
        assert_eq!(game.engine.change_level(name, &with_orc).unwrap().conflicts, []);
    }
    game.leave_and_return();
    assert_eq!(game.engine.single::<&Stats>().unwrap(), &Stats { health: 3, speed: 5 });
}

#[test]
fn a_reload_reports_nothing_of_what_the_player_never_touched() {
    let mut game = Game::new(r#"{"id": "rock"}, {"components": {"a": 1}}"#);
    game.engine.define_level("room", &level(r#"{"components": {"a": 2}}"#)).unwrap();
    assert_eq!(game.engine.reload_level("room").unwrap().unwrap().conflicts, []);
    assert_eq!(values_of_a(&game.engine), [2]);
}
