use std::collections::{BTreeMap, BTreeSet};

use venus_ecs::serde_json;

use super::*;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, Component)]
#[component(save = "ground")]
#[serde(default)]
struct Ground {
    tiles: Vec<u16>,
    rows: Vec<Vec<u8>>,
    signs: BTreeMap<String, u8>,
    story: String,
    set: BTreeSet<u16>,
    wet: u8,
}

fn ground(tiles: u32) -> Ground {
    Ground {
        tiles: (0..tiles).map(|index| (index % 977) as u16).collect(),
        rows: (0..200).map(|y| (0..200).map(|x| x ^ y).collect()).collect(),
        signs: (0..1000).map(|index| (format!("sign {index}"), 1)).collect(),
        story: "Once upon a time. ".repeat(500),
        ..Ground::default()
    }
}

fn room(ground: &Ground) -> String {
    let json = serde_json::to_string(ground).unwrap();
    format!(r#"{{"id": "x", "components": {{"ground": {json}}}}}"#)
}

fn ground_of(game: &mut Game) -> &mut Ground {
    game.engine.single_mut::<&mut Ground>().unwrap()
}

fn dig(ground: &mut Ground) {
    (ground.tiles[777], ground.rows[70][80]) = (5000, 255);
    ground.signs.remove("sign 3");
    ground.signs.insert("a new sign".into(), 2);
    ground.signs.insert("sign 4".into(), 2);
}

#[test]
fn one_changed_tile_in_a_million_costs_bytes() {
    let mut expected = Ground { tiles: ground(1_000_000).tiles, ..Ground::default() };
    let mut game = Game::new(&room(&expected));
    ground_of(&mut game).tiles[654_321] = 5000;
    game.go("yard");
    assert!(game.remembered().len() < 400, "{}", game.remembered());
    game.go("room");
    expected.tiles[654_321] = 5000;
    assert!(*ground_of(&mut game) == expected);
}

#[test]
fn long_lists_maps_and_strings_are_merged_with_a_patch() {
    let mut game = Game::new(&room(&ground(10_000)));
    dig(ground_of(&mut game));
    game.go("yard");
    assert!(game.remembered().len() < 800, "{}", game.remembered());
    let mut patched = ground(10_000);
    (patched.tiles[778], patched.rows[70][81], patched.rows[0][0], patched.wet) = (1, 1, 1, 1);
    patched.signs.insert("sign 5".into(), 3);
    patched.story.push_str("The end.");
    assert_eq!(game.patch(&room(&patched)), [""; 0]);
    dig(&mut patched);
    assert!(*ground_of(&mut game) == patched);
}

#[test]
fn a_change_in_a_long_list_that_has_shifted_or_grown_is_reported() {
    let patches: [fn(&mut Ground); 2] = [|it| it.tiles.rotate_left(1), |it| it.tiles.push(1)];
    for (patch, path) in patches.into_iter().zip(["`ground.tiles.777`", "`ground.tiles`"]) {
        let mut game = Game::new(&room(&ground(10_000)));
        (ground_of(&mut game).tiles[777], ground_of(&mut game).wet) = (5000, 1);
        let mut patched = ground(10_000);
        patch(&mut patched);
        let told = game.patch(&room(&patched));
        assert!(told.len() == 1 && told[0].contains(path), "{told:?}");
        assert!(*ground_of(&mut game) == Ground { wet: 1, ..patched });
    }
}

#[test]
fn a_type_that_would_not_keep_the_filler_is_remembered_whole() {
    let mut expected = Ground { set: (0..500).collect(), ..Ground::default() };
    let mut game = Game::new(&room(&expected));
    expected.set = (0..499).chain([900]).collect();
    ground_of(&mut game).clone_from(&expected);
    game.leave_and_return();
    assert_eq!(*ground_of(&mut game), expected);
}

#[derive(Clone, Serialize, Deserialize, Component)]
#[component(save = "terrain", formerly = "old ground", version = 2, migrate(1 = to_terrain))]
struct Terrain {
    cells: Vec<(u16, bool)>,
    sum: u32,
}

fn to_terrain(Ground { tiles, .. }: Ground) -> Result<Terrain> {
    let sum = tiles.iter().copied().map(u32::from).sum();
    Ok(Terrain { cells: tiles.into_iter().map(|tile| (tile, tile > 1000)).collect(), sum })
}

#[test]
fn a_shortened_value_is_migrated_and_nothing_made_of_filler_is_applied() {
    let mut game = Game::new(&room(&ground(5000)));
    ground_of(&mut game).tiles[777] = 5000;
    game.go("yard");
    let save = game.engine.serialize().unwrap().replace("\"ground\"", "\"old ground\"");
    let defined = to_terrain(ground(5000)).unwrap();
    let json = serde_json::to_string(&defined).unwrap();
    game.engine = Game::engine(&format!(r#"{{"id": "x", "components": {{"terrain": {json}}}}}"#));
    game.engine.deserialize(&save).unwrap();
    let conflicts = game.go("room").conflicts;
    assert_eq!(Vec::from_iter(conflicts.iter().map(|it| &it.path)), ["terrain.sum"]);
    let terrain = game.engine.single::<&Terrain>().unwrap();
    assert_eq!(terrain.cells[776..779], [(776, false), (5000, true), (778, false)]);
    assert_eq!(terrain.sum, defined.sum);
}

#[test]
fn a_short_save_cannot_ask_for_all_memory() {
    let mut game = Game::new(&room(&ground(5000)));
    ground_of(&mut game).tiles[777] = 5000;
    game.go("yard");
    let save = game.engine.serialize().unwrap();
    let huge = save.replace("\"$length\": 5000", "\"$length\": 5000000000000");
    assert!(load_error(&huge).to_string().contains("`max_bytes`"));
    let short = save.replace("\"$length\": 5000", "\"$length\": 50");
    assert!(load_error(&short).to_string().contains("\"777\" is not an index below 50"));
}

#[test]
fn a_change_does_not_land_on_another_long_element() {
    #[derive(Clone, Serialize, Deserialize, Component)]
    #[component(save = "speeches")]
    struct Speeches(Vec<(String, u8)>);

    let room = |letters: [&str; 2]| {
        let json = serde_json::to_string(&letters.map(|letter| (letter.repeat(600), 0))).unwrap();
        format!(r#"{{"id": "x", "components": {{"speeches": {json}}}}}"#)
    };
    let mut game = Game::new(&room(["a", "b"]));
    game.set("x", "speeches.0.1", "9");
    game.leave_and_return();
    assert_eq!(game.json("x", "speeches.0.1"), "9");
    assert!(game.patch(&room(["b", "a"]))[0].contains("`speeches.0`"));
    assert_eq!(game.json("x", "speeches.0.1"), "0");
}
