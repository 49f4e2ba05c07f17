//! The files that span several maps: worlds and projects.

use venus_2d::{ImportOptions, Properties, Property, WorldMap};

use crate::common::*;

fn map(objects: &str) -> Vec<u8> {
    format!(
        r#"<map orientation="orthogonal" width="10" height="5" tilewidth="8" tileheight="8">
        <objectgroup id="1">{objects}</objectgroup></map>"#
    )
    .into_bytes()
}

#[test]
fn a_world_places_the_maps_that_it_lists_and_those_that_match_its_patterns() {
    let world = r#"{"type": "world", "maps": [{"fileName": "inside/hut.tmx", "x": -80, "y": 0}],
        "patterns": [{"regexp": "p(-?\\d+)_(\\d+)\\.tmx", "multiplierX": 80, "multiplierY": 40, "offsetY": 4}]}"#;
    let folder = tempfile::tempdir().unwrap();
    std::fs::create_dir(folder.path().join("maps")).unwrap();
    let well = map(r#"<object id="1" name="well" x="1" y="2"/>"#);
    std::fs::write(folder.path().join("maps/p2_1.tmx"), well).unwrap();
    let assets = Assets::folder(folder.path())
        .with("maps/all.world", world.as_bytes())
        .with("maps/inside/hut.tmx", map(""))
        .with("maps/p0_0.tmx", map(""))
        .with("maps/other.tmx", map(""));
    let world = WorldMap::tiled(&assets, "maps/all.world", &ImportOptions::new()).unwrap();
    assert_eq!(
        Vec::from_iter(world.levels().iter().map(|level| (&*level.name, level.area))),
        [
            ("inside/hut", Rect::new(-80.0, 0.0, 80.0, 40.0)),
            ("p0_0", Rect::new(0.0, 4.0, 80.0, 40.0)),
            ("p2_1", Rect::new(160.0, 44.0, 80.0, 40.0)),
        ]
    );
    assert_eq!(Vec::from_iter(world.neighbors("p0_0").map(|it| &it.name)), ["inside/hut"]);
    assert_eq!(world.level_at(vec2(0.0, 10.0), 0).unwrap().name, "p0_0");
    let mut engine = Engine::new();
    world.define_levels(&mut engine).unwrap();
    engine.change_level("p2_1", &SceneOptions::new()).unwrap();
    assert_eq!(position(&engine, engine.find("well").unwrap()), vec2(161.0, 46.0));
}

#[test]
fn a_map_with_nothing_but_properties_can_be_placed() {
    let map = r#"<map orientation="orthogonal" width="1" height="1" tilewidth="8" tileheight="8">
        <properties><property name="music" value="calm"/></properties></map>"#;
    let world = r#"{"maps": [{"fileName": "a.tmx", "x": 8, "y": 0}]}"#;
    let assets = Assets::new().with("w.world", world.as_bytes()).with("a.tmx", map.as_bytes());
    let world = WorldMap::tiled(&assets, "w.world", &ImportOptions::new()).unwrap();
    let mut engine = Engine::new();
    world.define_levels(&mut engine).unwrap();
    engine.change_level("a", &SceneOptions::new()).unwrap();
    assert!(engine.single::<&Properties>().unwrap().0.contains_key("music"));
}

#[test]
fn a_broken_world_says_what_is_wrong() {
    for (world, part) in [
        (r#"{"maps": []}"#, "no levels"),
        (r#"{"maps": [{"x": 1}]}"#, "\"fileName\""),
        (r#"{"maps": [{"fileName": "gone.tmx"}]}"#, "gone.tmx"),
        (r#"{"patterns": [{"regexp": "(a)"}]}"#, "two groups"),
        (r#"{"patterns": [{"regexp": "(a)(b)"}]}"#, "matches the pattern \"(a)(b)\""),
    ] {
        let assets = Assets::new().with("w.world", world.as_bytes());
        assert_says(WorldMap::tiled(&assets, "w.world", &ImportOptions::new()), &["w.world", part]);
    }
}

#[test]
fn a_class_gives_its_defaults_from_a_project_or_from_the_older_file_of_types() {
    let project = r##"{"folders": ["."], "propertyTypes": [
        {"name": "Kind", "type": "enum", "values": ["a", "b"]},
        {"name": "Loot", "type": "class", "members": [
            {"name": "count", "type": "int", "value": 1}, {"name": "kind", "type": "string", "value": "a", "propertyType": "Kind"}]},
        {"name": "chest", "type": "class", "members": [
            {"name": "glow", "type": "color", "value": "#80ff0000"}, {"name": "size", "type": "int", "value": 2},
            {"name": "loot", "type": "class", "propertyType": "Loot", "value": {"count": 5}}]}]}"##;
    let types = r#"<objecttypes><objecttype name="chest"><property name="size" type="int" default="2"/>
        <property name="weight" type="float" default="0.5"/></objecttype></objecttypes>"#;
    let chest = r#"<object id="1" type="chest"><properties><property name="size" type="int" value="3"/>
        <property name="loot" type="class" propertytype="Loot"><properties><property name="kind" value="b"/>
        </properties></property></properties></object>"#;
    let assets = Assets::new()
        .with("a.tmx", map(chest))
        .with("game.tiled-project", project.as_bytes())
        .with("objecttypes.xml", types.as_bytes());
    let properties = |file| {
        let options = ImportOptions::new().allow_missing_prefabs().tiled_project(file);
        let mut engine = Engine::new();
        TiledMap::load_with(&assets, "a.tmx", &options)?
            .spawn(&mut engine, &SceneOptions::new())?;
        venus_ecs::anyhow::Ok(engine.single::<&Properties>()?.0.clone())
    };
    let all = properties("game.tiled-project").unwrap();
    let loot = [("count".into(), Property::Int(5)), ("kind".into(), Property::Text("b".into()))];
    assert_eq!(
        Vec::from_iter(all.into_values()),
        [Property::Color(Color([255, 0, 0, 128])), Property::Class(loot.into()), Property::Int(3)]
    );
    let all = properties("objecttypes.xml").unwrap();
    assert_eq!([&all["size"], &all["weight"]], [&Property::Int(3), &Property::Float(0.5)]);
    assert_says(properties("a.tmx"), &["a.tmx is a map, and not a Tiled project"]);
}
