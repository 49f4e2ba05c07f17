//! LDtk projects, which the tests build from the keys that LDtk writes.

mod layers;
mod worlds;

use serde::{Deserialize, Serialize};
use venus_2d::{Class, ImportOptions, Picture, Properties, Property, Region, WorldMap};
use venus_ecs::LevelEntered;
use venus_ecs::serde_json::{Value, json};

use crate::common::pixels::*;
use crate::common::*;

fn with(mut object: Value, more: Value) -> Value {
    object.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    object
}

/// Tileset 1 has `four.png` as one tile, and tileset 2 has each of its pixels as a tile.
fn project(levels: &[Value]) -> Value {
    let tileset = |uid, size| {
        json!({"uid": uid, "identifier": "Four", "relPath": "../four.png", "pxWid": 2, "pxHei": 2,
            "tileGridSize": size, "spacing": 0, "padding": 0})
    };
    json!({"jsonVersion": "1.5.3", "worldLayout": "Free", "levels": levels, "worlds": [],
        "defs": {"layers": [], "entities": [], "tilesets": [tileset(1, 2), tileset(2, 1)]}})
}

fn level(name: &str, x: i32, layers: &[Value]) -> Value {
    json!({"identifier": name, "iid": format!("id-{name}"), "worldX": x, "worldY": 0, "worldDepth": 0,
        "pxWid": 8, "pxHei": 2, "__bgColor": "#102030", "layerInstances": layers})
}

/// It has 4 by 1 cells of 2 pixels.
fn layer(name: &str, kind: &str, more: Value) -> Value {
    let layer = json!({"__identifier": name, "__type": kind, "__cWid": 4, "__cHei": 1, "__gridSize": 2,
        "__opacity": 1, "__pxTotalOffsetX": 0, "__pxTotalOffsetY": 0, "iid": format!("id-{name}"),
        "layerDefUid": 1, "intGridCsv": [], "autoLayerTiles": [], "gridTiles": [], "entityInstances": []});
    with(layer, more)
}

fn things(entities: &[Value]) -> Value {
    layer("Things", "Entities", json!({"entityInstances": entities}))
}

fn entity(kind: &str, id: &str, x: i32, fields: &[(&str, &str, Value)]) -> Value {
    json!({"__identifier": kind, "iid": id, "__pivot": [0.5, 1], "defUid": 1, "px": [x, 2], "width": 2,
        "height": 2, "fieldInstances": field_list(fields)})
}

fn field_list(fields: &[(&str, &str, Value)]) -> Value {
    let field =
        |(name, kind, value): &_| json!({"__identifier": name, "__type": kind, "__value": value});
    fields.iter().map(field).collect()
}

fn reference(level: &str, entity: &str) -> Value {
    json!({"entityIid": entity, "levelIid": format!("id-{level}"), "layerIid": "", "worldIid": ""})
}

fn loaded(project: &Value, options: &ImportOptions) -> Result<WorldMap> {
    let assets = Assets::new().with("maps/game.ldtk", project.to_string().into_bytes());
    WorldMap::ldtk(&assets, "maps/game.ldtk", options)
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
struct Link {
    level: String,
    entity: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
enum Mood {
    #[default]
    Calm,
    Angry,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, Component)]
#[component(save = "watchman")]
struct Watchman {
    max_speed: f32,
    lives: u8,
    mood: Mood,
    route: Vec<Vec2>,
    boss: Option<EntityId>,
    home: Link,
    haunts: Vec<Link>,
}

fn game(project: &Value, options: &ImportOptions) -> Result<Engine> {
    let mut engine = Engine::new();
    engine.add_plugin(TileMaps::new())?;
    let watchman = Watchman { lives: 3, ..Watchman::default() };
    engine
        .define_prefab("night_watch", Prefab::new().with(watchman).with(Collider::circle(5.0)))?;
    loaded(project, options)?.define_levels(&mut engine)?;
    Ok(engine)
}

fn entered(project: &Value, options: &ImportOptions) -> Result<(Engine, LevelEntered)> {
    let mut engine = game(project, options)?;
    let entry = engine.change_level("A", &SceneOptions::new())?;
    engine.deserialize(&engine.serialize()?)?;
    Ok((engine, entry))
}

fn any_class() -> ImportOptions {
    ImportOptions::new().allow_missing_prefabs()
}

#[test]
fn an_entity_is_a_prefab_and_its_fields_set_those_of_its_components() {
    let fields = [
        ("Name", "String", json!("anna")),
        ("MaxSpeed", "Float", json!(0.1)),
        ("Lives", "Int", json!(null)),
        ("Mood", "LocalEnum.Mood", json!("Angry")),
        ("Route", "Array<Point>", json!([{"cx": 0, "cy": 0}, {"cx": 3, "cy": 1}])),
        ("Boss", "EntityRef", reference("A", "e2")),
        ("Home", "EntityRef", reference("B", "e3")),
        ("Haunts", "Array<EntityRef>", json!([reference("A", "e2"), reference("B", "e3")])),
    ];
    let first = [entity("Night_watch", "e1", 3, &fields), entity("Night_watch", "e2", 6, &[])];
    let second = [entity("Night_watch", "e3", 5, &[]), entity("Night_watch", "e4", 1, &[])];
    let mut project =
        project(&[level("A", 100, &[things(&first)]), level("B", 200, &[things(&second)])]);
    let (mut engine, entry) = entered(&project, &ImportOptions::new()).unwrap();
    let anna = engine.find("anna").unwrap();
    let wanted = Watchman {
        max_speed: 0.1,
        lives: 3,
        mood: Mood::Angry,
        route: vec![vec2(101.0, 1.0), vec2(107.0, 3.0)],
        boss: Some(entry.scene.ids()[1]),
        home: Link { level: "B".into(), entity: "e3".into() },
        haunts: vec![
            Link { level: "A".into(), entity: "e2".into() },
            Link { level: "B".into(), entity: "e3".into() },
        ],
    };
    assert_eq!((engine.get(anna), &entry.warnings[..]), (Some(&wanted), &[][..]));
    assert_eq!(
        (position(&engine, anna), engine.get(anna)),
        (vec2(103.0, 1.0), Some(&Collider::circle(5.0)))
    );
    assert_eq!(engine.get(anna), Some(&Region::Box(vec2(2.0, 2.0))));

    engine
        .change_level(&wanted.home.level, &SceneOptions::new().arrive_at(&wanted.home.entity, anna))
        .unwrap();
    assert_eq!(position(&engine, anna), vec2(205.0, 1.0));

    project["defs"]["entities"] = json!([{"uid": 1, "resizableX": true}]);
    let (engine, _) = entered(&project, &ImportOptions::new()).unwrap();
    assert_eq!(engine.get(engine.find("anna").unwrap()), Some(&Collider::rect(2.0, 2.0)));
}

#[test]
fn a_link_leads_to_its_entity_also_if_that_has_a_name() {
    for fields in [&[("Name", "String", json!("porch"))][..], &[]] {
        let project = project(&[level("A", 100, &[things(&[entity("Door", "e1", 5, fields)])])]);
        let mut engine = game(&project, &any_class()).unwrap();
        let hero = engine.spawn(Transform::default());
        engine.change_level("A", &SceneOptions::new().arrive_at("e1", hero)).unwrap();
        assert_eq!(position(&engine, hero), vec2(105.0, 1.0));
    }
}

#[test]
fn every_type_of_field_that_sets_nothing_is_kept() {
    let text = |text: &str| Property::Text(text.into());
    let tile = json!({"tilesetUid": 2, "x": 1, "y": 0, "w": 1, "h": 2});
    let picture = Picture::new("four.png", Rect::new(1.0, 0.0, 1.0, 2.0));
    let link =
        Property::Class([("level".into(), text("B")), ("entity".into(), text("far"))].into());
    let cases = [
        ("Int", json!(-3), Property::Int(-3)),
        ("Float", json!(2), Property::Float(2.0)),
        ("Bool", json!(true), Property::Bool(true)),
        ("Multilines", json!("a\nb"), text("a\nb")),
        ("FilePath", json!("a.ogg"), text("a.ogg")),
        ("ExternEnum.Item", json!("Key"), text("Key")),
        ("Color", json!("#FF8000"), Property::Color(Color::rgb(255, 128, 0))),
        ("Point", json!({"cx": 1, "cy": 0}), Property::Point(vec2(3.0, 1.0))),
        ("Tile", tile, Property::Picture(picture)),
        ("Array<Int>", json!([1, null]), Property::List(vec![Property::Int(1), Property::Null])),
        ("EntityRef", reference("B", "far"), link),
    ];
    for (kind, value, wanted) in cases {
        let fields = [("Extra", kind, value)];
        let first = level("A", 0, &[things(&[entity("Chest", "e1", 3, &fields)])]);
        let own = json!({"fieldInstances": field_list(&[("Music", "String", json!("cave"))])});
        let mut project = project(&[with(first, own), level("B", 8, &[])]);
        project["defs"]["entities"] = json!([{"uid": 1, "tags": ["loot"]}]);
        assert_says(
            entered(&project, &ImportOptions::new()),
            &["level \"A\"", "\"Things\"", "\"Chest\" at [3, 2]"],
        );
        let (engine, _) = entered(&project, &any_class()).unwrap();
        let chest = engine.find("Chest").unwrap();
        let (class, Properties(all)) = engine.query_one::<(&Class, &Properties)>(chest).unwrap();
        assert_eq!((&*class.0, &all["Extra"]), ("Chest", &wanted));
        assert_eq!(all["tags"], Property::List(vec![text("loot")]));
        assert_eq!(
            engine.get::<Properties>(engine.find("level").unwrap()).unwrap().0["Music"],
            text("cave")
        );
    }
}

#[test]
fn one_odd_field_is_a_warning_and_one_that_contradicts_its_component_is_an_error() {
    let with_field = |field| {
        let project =
            project(&[level("A", 0, &[things(&[entity("Night_watch", "e1", 3, &[field])])])]);
        entered(&project, &ImportOptions::new()).map(|(_, entry)| entry.warnings.concat())
    };
    for (field, part) in [
        (("Gold", "Int", json!(1u64 << 40)), "\"Gold\" is left out"),
        (("Icon", "Tile", json!({"tilesetUid": 9})), "no tileset 9"),
        (("Boss", "EntityRef", reference("A", "gone")), "entity that is gone"),
    ] {
        assert_says(
            Err::<(), _>(with_field(field).unwrap()),
            &["game.ldtk", "\"Things\"", "[3, 2]", part],
        );
    }
    assert_says(
        with_field(("Lives", "Int", json!(300))),
        &["game.ldtk", "[3, 2]", "watchman.lives", "300"],
    );
}

#[test]
fn a_file_that_is_no_project_says_what_it_is() {
    let one = level("A", 0, &[]);
    let whole = project(std::slice::from_ref(&one));
    for (file, part) in [
        (one, "load the .ldtk file"),
        (json!({"layers": []}), "not an LDtk project"),
        (with(whole.clone(), json!({"jsonVersion": "0.6.2"})), "save it again"),
        (with(whole.clone(), json!({"levels": []})), "no levels"),
        (with(whole, json!({"defs": 3})), "line 1"),
    ] {
        assert_says(loaded(&file, &ImportOptions::new()), &["maps/game.ldtk", part]);
    }
}
