mod oddities;
mod projects;
mod rasterizer;

use std::io::Write;

use base64::prelude::{BASE64_STANDARD, Engine as _};
use serde::{Deserialize, Serialize};
use venus_2d::{Properties, Property, Region};

use crate::common::pixels::*;
use crate::common::*;

const TSX: &str = r#"<tileset name="four" tilewidth="2" tileheight="2" tilecount="1" columns="1">
    <image source="../four.png" width="2" height="2"/></tileset>"#;
const TSJ: &str = r#"{"name": "four", "type": "tileset", "tilewidth": 2, "tileheight": 2, "tilecount": 1, "columns": 1,
    "image": "../four.png", "imagewidth": 2, "imageheight": 2}"#;

fn tmx(attributes: &str, layers: &str) -> String {
    format!(
        r#"<?xml version="1.0"?><map version="1.10" orientation="orthogonal" width="8" height="1" tilewidth="2"
        tileheight="2" {attributes}><tileset firstgid="1" source="../sets/four.tsj"/>{layers}</map>"#
    )
}

fn json(more: &str, layers: &str) -> String {
    format!(
        r#"{{"layers": [{layers}], "type": "map", "version": "1.10", "orientation": "orthogonal", "width": 8, "height": 1,
        "tilewidth": 2, "tileheight": 2, {more} "tilesets": [{{"firstgid": 1, "source": "../sets/four.tsx"}}]}}"#
    )
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Component)]
#[component(save = "guard")]
struct Guard {
    speed: f64,
    lives: u8,
    motto: String,
    post: EntityId,
}

fn spawned(map: String) -> Result<Engine> {
    spawned_with_warnings(map).map(|(engine, _)| engine)
}

fn spawned_with_warnings(map: String) -> Result<(Engine, Vec<String>)> {
    let template = r#"{"type": "template", "object": {"type": "guard", "point": true,
        "properties": [{"name": "lives", "type": "int", "value": 9}]}}"#;
    let assets = four_colors()
        .with("maps/level", map.into_bytes())
        .with("sets/four.tsx", TSX.as_bytes())
        .with("sets/four.tsj", TSJ.as_bytes())
        .with("maps/guard.tj", template.as_bytes())
        .with("maps/loop.tx", br#"<template><object template="loop.tx"/></template>"#.as_slice());
    let mut engine = Engine::new();
    engine.add_plugin(TileMaps::new())?;
    let guard = Guard { speed: 1.0, lives: 3, motto: String::new(), post: EntityId::NONE };
    engine.define_prefab(
        "guard",
        Prefab::new().on_layer(2).with(guard).with(Collider::circle(1.0)).with(Sprite::default()),
    )?;
    engine.define_prefab("prop", Prefab::new().with(Sprite::default()))?;
    let before = engine.serialize()?;
    let outcome = TiledMap::load(&assets, "maps/level").and_then(|map| {
        map.spawn(&mut engine, &SceneOptions::new())?;
        map.warnings(&engine)
    });
    assert!(outcome.is_ok() || engine.serialize()? == before);
    outcome.map(|warnings| (engine, warnings))
}

fn shown(map: String) -> String {
    painted(&drawn(&mut spawned(map).unwrap(), vec2(16.0, 2.0)), four_colors())
}

#[test]
fn all_8_flips_load_in_every_encoding_finite_and_infinite() {
    // None, then diagonal, vertical and horizontal as bits: turned clockwise is the sixth.
    let expected = "RGRBBWGWGRBRWBWG BWGWRGRBWBWGGRBR";
    let gids: Vec<u32> = (0..8).map(|flips| flips << 29 | 1).collect();
    let bytes: Vec<u8> = gids.iter().flat_map(|gid| gid.to_le_bytes()).collect();
    let mut zlib = flate2::write::ZlibEncoder::new(Vec::new(), Default::default());
    let mut gzip = flate2::write::GzEncoder::new(Vec::new(), Default::default());
    zlib.write_all(&bytes).and(gzip.write_all(&bytes)).unwrap();
    let zstd =
        ruzstd::encoding::compress_to_vec(&bytes[..], ruzstd::encoding::CompressionLevel::Fastest);
    let csv = format!("{gids:?}").replace(['[', ']'], "");
    let mut forms = vec![
        ("csv", "", csv),
        ("", "", gids.iter().map(|gid| format!("<tile gid=\"{gid}\"/>")).collect()),
    ];
    for (compression, packed) in [
        ("", bytes),
        ("zlib", zlib.finish().unwrap()),
        ("gzip", gzip.finish().unwrap()),
        ("zstd", zstd),
    ] {
        forms.push(("base64", compression, BASE64_STANDARD.encode(packed)));
    }
    for (encoding, compression, data) in forms {
        let layer = |data| {
            format!(
                r#"<layer width="8" height="1"><data encoding="{encoding}" compression="{compression}">{data}</data></layer>"#
            )
        };
        assert_eq!(shown(tmx("", &layer(data.clone()))), expected, "{encoding} {compression}");
        let chunk = layer(format!(r#"<chunk x="-20" y="-3" width="8" height="1">{data}</chunk>"#));
        assert_eq!(
            shown(tmx(
                r#"infinite="1""#,
                &format!(r#"<group offsetx="40" offsety="6">{chunk}</group>"#)
            )),
            expected
        );
        let data = match encoding {
            "" => continue,
            "csv" => format!("[{data}]"),
            _ => format!("{data:?}"),
        };
        let layer = |rest| {
            format!(
                r#"{{"type": "tilelayer", "width": 8, "height": 1, "encoding": "{encoding}", "compression": "{compression}", {rest}}}"#
            )
        };
        assert_eq!(shown(json("", &layer(format!(r#""data": {data}"#)))), expected);
        let chunk = layer(format!(
            r#""offsetx": 40, "chunks": [{{"x": -20, "y": 0, "width": 8, "height": 1, "data": {data}}}]"#
        ));
        assert_eq!(shown(json(r#""infinite": true,"#, &chunk)), expected);
    }
}

fn row(attributes: &str, inside: &str) -> String {
    format!(
        r#"<layer width="8" height="1" {attributes}>{inside}<data encoding="csv">1,0,0,0,0,0,0,0</data></layer>"#
    )
}

#[test]
fn groups_pass_their_settings_on_and_layers_keep_their_order() {
    let settings = r#"<properties><property name="layer" type="int" value="3"/><property name="solid" type="bool" value="true"/>
        <property name="note" value="a &amp; b"/></properties>"#;
    let inner = row(
        r##"name="roof" offsetx="2" tintcolor="#00ffff" parallaxx="0.5""##,
        r#"<properties><property name="friction" type="float" value="0.5"/></properties>"#,
    );
    let layers = format!(
        r##"{}<group name="high" offsetx="2" tintcolor="#ffff00" parallaxx="2">{settings}{inner}</group>{}
        <objectgroup><object id="1" gid="2147483649" x="1" y="2" width="2" height="2"/></objectgroup>
        <imagelayer offsetx="14"><image source="../four.png" trans="ff0000" width="2" height="2"/></imagelayer>"##,
        row(r#"name="floor""#, ""),
        row(r#"visible="0" offsetx="8""#, ""),
    );
    assert_eq!(shown(tmx("", &layers)), "RGR..G.........G BWB..G........BW");
    let engine = spawned(tmx("", &layers)).unwrap();
    let [floor, roof, group] =
        ["floor", "roof", "high"].map(|name| engine.entity(engine.find(name).unwrap()).unwrap());
    let facts = |map: &TileMap| (map.z, map.solid, map.friction);
    assert_eq!(
        [floor, roof].map(|layer| (layer.layer(), facts(layer.get().unwrap()))),
        [(0, (-2.0, false, 0.0)), (3, (-1.0, true, 0.5))]
    );
    assert_eq!(group.get::<Properties>().unwrap().0["note"], Property::Text("a & b".into()));
}

#[test]
fn objects_become_prefabs_and_their_properties_set_fields() {
    let objects = r#"<objectgroup offsetx="100">
        <object id="7" name="anna" class="guard" x="5" y="6"><point/><properties>
            <property name="speed" type="float" value="0.1"/><property name="guard.motto" value="12"/>
            <property name="post" type="object" value="9"/><property name="2d:body.velocity" value="[1, 2]"/>
            <property name="anchor.y" type="int" value="1"/><property name="mood" value="calm"/></properties></object>
        <object id="8" name="bert" template="guard.tj" x="0" y="0"/>
        <object id="9" name="gate" type="guard" x="10" y="0" width="4" height="2" rotation="90"/>
        <object id="10" name="route" x="1" y="1"><polyline points="0,0 5,0"/></object>
        <object id="11" name="rock" x="0" y="50" width="8" height="4"><ellipse/>
            <properties><property name="solid" type="bool" value="true"/></properties></object>
    </objectgroup>"#;
    let engine = spawned(tmx("", objects)).unwrap();
    let [anna, bert, gate, route, rock] = ["anna", "bert", "gate", "route", "rock"]
        .map(|name| engine.entity(engine.find(name).unwrap()).unwrap());
    assert_eq!(
        anna.get(),
        Some(&Guard { speed: 0.1, lives: 3, motto: "12".into(), post: gate.id() })
    );
    assert_eq!((anna.layer(), position(&engine, anna.id())), (2, vec2(105.0, 6.0)));
    assert_eq!(
        (anna.get::<Body>().unwrap().velocity, anna.get::<Sprite>().unwrap().anchor),
        (vec2(1.0, 2.0), vec2(0.5, 1.0))
    );
    assert_eq!(Vec::from_iter(anna.get::<Properties>().unwrap().0.keys()), ["mood"]);
    assert_eq!((bert.get::<Guard>().unwrap().lives, bert.get()), (9, Some(&Collider::circle(1.0))));
    assert_eq!(gate.get(), Some(&Collider::rect(4.0, 2.0)));
    assert_near(position(&engine, gate.id()), vec2(109.0, 2.0), 1e-5);
    assert_eq!(
        (route.get(), route.get::<Collider>()),
        (Some(&Region::Line(vec![Vec2::ZERO, vec2(5.0, 0.0)])), None)
    );
    let space = Space::new(&engine, 0);
    assert_eq!(
        [vec2(104.0, 52.0), vec2(100.2, 50.2)].map(|point| space.at(point, 1)),
        [vec![rock.id()], vec![]]
    );
}

#[test]
fn a_tileset_brings_animations_and_shapes() {
    let tileset = r#""tilesets": [{"firstgid": 1, "name": "own", "tilewidth": 2, "tileheight": 2, "tilecount": 2, "columns": 0,
        "tiles": [
          {"id": 0, "image": "../four.png", "imagewidth": 2, "imageheight": 2, "animation": [{"tileid": 5, "duration": 100}, {"tileid": 0, "duration": 100}],
           "objectgroup": {"type": "objectgroup", "objects": [{"id": 1, "name": "hurt", "x": 0, "y": 1, "width": 2, "height": 1}]}},
          {"id": 5, "image": "../four.png", "imagewidth": 2, "imageheight": 2, "x": 1, "y": 0, "width": 1, "height": 2}]}], "unused""#;
    let layer =
        r#"{"type": "tilelayer", "width": 8, "height": 1, "data": [1.0, 6, 0, 0, 0, 0, 0, 0]}"#;
    let mut engine = spawned(json("", layer).replace(r#""tilesets""#, tileset)).unwrap();
    for expected in ["G.G. W.W.", "RGG. BWW."] {
        assert_eq!(painted(&drawn(&mut engine, vec2(4.0, 2.0)), four_colors()), expected);
        engine.step(0.11).unwrap();
    }
    assert_eq!([0.5, 1.5].map(|y| Space::new(&engine, 0).at(vec2(1.0, y), 1).len()), [0, 1]);
    let facts = Property::Class([("name".into(), Property::Text("hurt".into()))].into());
    let tile = engine.single::<&TileMap>().unwrap().info(IVec2::ZERO).unwrap();
    assert_eq!(tile.properties.0["collision shapes"], Property::List(vec![facts]));
}

fn object(attributes: &str, inside: &str) -> String {
    let object = format!(r#"<object id="4" {attributes}>{inside}</object>"#);
    tmx(
        "",
        &format!(r#"<objectgroup name="cast">{object}<object id="5" name="last"/></objectgroup>"#),
    )
}

fn guard(property: &str) -> String {
    object(r#"type="guard""#, &format!("<properties><property {property}/></properties>"))
}

fn tiles(data: &str) -> String {
    tmx("", &row(r#"name="floor""#, "").replace("1,0,0,0,0,0,0,0", data))
}

#[test]
fn a_damaged_file_or_one_that_contradicts_the_game_is_refused_by_name() {
    for (map, parts) in [
        (tmx("", "").replace("orthogonal", "round"), &["maps/level", "orientation \"round\""][..]),
        (tmx("", "").replace("four.tsj", "five.tsj"), &["sets/five.tsj"]),
        (tiles("1,0"), &["\"floor\"", "2 tiles for 8 cells"]),
        (tiles("1,x"), &["\"x\" is not a valid tile"]),
        (tiles("!").replace("csv", "base64"), &["base64 is damaged"]),
        (
            tiles("").replace("csv", "hex").replace("</data>", "1</data>"),
            &["\"hex\" isn't supported"],
        ),
        (
            tiles("1")
                .replace(r#"width="8" height="1" name"#, r#"width="65535" height="65535" name"#),
            &["cells: split it"],
        ),
        (tmx("", &("<group>".repeat(5000) + &"</group>".repeat(5000))), &["nested"]),
        (tmx("", "<group>").replace("</map>", ""), &["cut short"]),
        (tmx("", "\n\n<group></layer>"), &["line 4", "layer"]),
        (
            object(r#"type="gard""#, ""),
            &["object 4", "did you mean \"guard\"", "allow_missing_prefabs"],
        ),
        (guard(r#"name="lives" type="int" value="300""#), &["object 4", "guard.lives", "300"]),
        (
            guard(r#"name="guard.live" type="int" value="1""#),
            &["object 4", "did you mean \"lives\""],
        ),
        (String::new(), &["neither XML nor JSON"]),
        ("{}".into(), &["not a Tiled map"]),
        (TSX.into(), &["is a tileset, and not a Tiled map"]),
    ] {
        assert_says(spawned(map), parts);
    }
}

#[test]
fn one_odd_thing_is_a_warning_that_says_where_it_is_and_the_rest_loads() {
    let solid = r#"<properties><property name="solid" type="bool" value="true"/></properties>"#;
    for (map, parts) in [
        (tmx("", &row(r#"name="fog" mode="multiply""#, "")), &["\"fog\"", "mode \"multiply\""][..]),
        (tiles("1,0,0,0,0,0,0,2"), &["\"floor\"", "\"four\" has no tile 1"]),
        (object(r#"template="loop.tx""#, ""), &["\"cast\"", "object 4", "loop.tx"]),
        (object(r#"template="gone.tx""#, ""), &["object 4", "without its template", "gone.tx"]),
        (
            object(r#"type="guard""#, r#"<polygon points="0,0 1,1 1,0 0,1"/>"#),
            &["object 4", "edges cross"],
        ),
        (object("", &format!("<point/>{solid}")), &["object 4", "a point can't be solid"]),
        (object(r#"x="left""#, ""), &["object 4", "left out", "\"left\""]),
        (object(r#"gid="1" width="-2""#, ""), &["object 4", "more than 0"]),
        (
            guard(r#"name="gard.lives" type="int" value="1""#),
            &["object 4", "did you mean \"guard\""],
        ),
        (guard(r#"name="post" type="object" value="77""#), &["object 4", "object 77"]),
        (
            guard(r#"name="age" type="int" value="old""#),
            &["object 4", "\"old\" is not a valid int"],
        ),
    ] {
        let (engine, warnings) = spawned_with_warnings(map).unwrap();
        assert!(["last", "floor", "fog"].iter().any(|name| engine.find(name).is_some()));
        assert_eq!(warnings.len(), 1, "{warnings:?}");
        assert!(warnings[0].starts_with("maps/level: layer"), "{warnings:?}");
        assert_says(Err::<(), _>(&warnings[0]), parts);
    }
}

#[test]
fn a_solid_polyline_is_a_wall_and_text_is_drawn_in_its_box() {
    let solid = r#"<properties><property name="solid" type="bool" value="true"/></properties>"#;
    let line = format!(r#"<polyline points="0,0 10,10 20,0"/>{solid}"#);
    let engine = spawned(object(r#"x="100" name="ditch""#, &line)).unwrap();
    let shape = Shape::Polyline([Vec2::ZERO, vec2(10.0, 10.0), vec2(20.0, 0.0)].into());
    assert_eq!(engine.get::<Collider>(engine.find("ditch").unwrap()).unwrap().shape, shape);

    let text = r##"<text pixelsize="8" wrap="1" halign="right" color="#00ff00">II &amp; I</text>"##;
    let mut engine = spawned(object(r#"x="10" y="20" width="14" height="30""#, text)).unwrap();
    assert_eq!(engine.single::<&venus_2d::Text>().unwrap().text, "II & I");
    let list = drawn(&mut engine, vec2(64.0, 64.0));
    assert!(list.quads().iter().all(|quad| quad.color.0 == GREEN));
    let corners = Vec::from_iter(list.quads().iter().flat_map(|quad| quad.corners()));
    let [min, max] =
        [Vec2::min, Vec2::max].map(|pick| corners.iter().copied().reduce(pick).unwrap());
    assert!(min.x >= 10.0 && (22.0..=24.0).contains(&max.x), "{min} {max}");
    assert!(min.y >= 20.0 && max.y > 28.0, "it has two lines: {min} {max}");
}

#[test]
fn what_collides_does_so_where_it_is_drawn_and_may_be_one_way() {
    let flag = |name| format!(r#"<property name="{name}" type="bool" value="true"/>"#);
    let both = format!("<properties>{}{}</properties>", flag("solid"), flag("one_way"));
    let object = |rest: &str| {
        format!(r#"<objectgroup><object x="0" width="2" height="2" {rest}</object></objectgroup>"#)
    };
    let set = TSX
        .replace("<image", r#"<tileoffset x="4" y="0"/><image"#)
        .replace("<tileset", r#"<tileset firstgid="2""#);
    for (layers, x) in [
        (row("", &both), 1.0),
        (row(r#"name="LEDGE""#, ""), 1.0),
        (row(r#"class="ledge""#, ""), 1.0),
        (object(r#"type="ledge">"#), 1.0),
        (object(&format!(r#"y="2" gid="1">{both}"#)), 1.0),
        (set + &object(&format!(r#"y="2" gid="2">{both}"#)), 5.0),
    ] {
        let assets = four_colors()
            .with("maps/a", tmx("", &layers).into_bytes())
            .with("sets/four.tsj", TSJ.as_bytes());
        let options = venus_2d::ImportOptions::new().one_way("Ledge").allow_missing_prefabs();
        let mut engine = with_gravity(900.0);
        let map = TiledMap::load_with(&assets, "maps/a", &options).unwrap();
        map.spawn(&mut engine, &SceneOptions::new()).unwrap();
        let jumper = Body::dynamic().with_velocity(vec2(0.0, -200.0));
        let jumper = engine.spawn((Transform::at(x, 6.0), Collider::rect(1.0, 1.0), jumper));
        run(&mut engine, 60);
        assert!(position(&engine, jumper).distance(vec2(x, -0.5)) < 0.2, "{layers}");
    }
}

#[test]
fn objects_at_one_depth_keep_their_order_at_each_visit_of_a_level() {
    for order in ["index", "topdown"] {
        let objects = [1, 0x8000_0001u32, 0x4000_0001]
            .map(|gid| format!(r#"<object id="{}" gid="{gid}" x="0" y="2"/>"#, gid % 7 + 1));
        let map = tmx(
            "",
            &format!(r#"<objectgroup draworder="{order}">{}</objectgroup>"#, objects.concat()),
        );
        let assets =
            four_colors().with("maps/a", map.into_bytes()).with("sets/four.tsj", TSJ.as_bytes());
        let mut engine = Engine::new();
        engine.add_plugin(TileMaps::new()).unwrap();
        engine.define_level_from("a", TiledMap::level(&assets, "maps/a", &Default::default()));
        engine.define_level("b", r#"{"entities": [{}]}"#).unwrap();
        for _ in 0..4 {
            engine.change_level("a", &SceneOptions::new()).unwrap();
            assert_eq!(painted(&drawn(&mut engine, vec2(2.0, 2.0)), four_colors()), "BW RG");
            engine.change_level("b", &SceneOptions::new()).unwrap();
        }
    }
}

#[test]
fn an_image_layer_without_a_size_takes_the_images() {
    let layer = r#"{"type": "imagelayer", "image": "../four.png", "repeatx": true}"#;
    assert_eq!(shown(json("", layer)), format!("{} {}", "RG".repeat(8), "BW".repeat(8)));
}

#[test]
fn solid_holds_for_objects_with_any_prefab_and_a_field_can_add_its_component() {
    let solid = |on| {
        format!(r#"<properties><property name="solid" type="bool" value="{on}"/></properties>"#)
    };
    let (on, off) = (solid(true), solid(false));
    let objects = format!(
        r#"<objectgroup>{on}<object id="1" type="prop" x="0" y="0" width="2" height="2"/>
        <object id="2" type="prop" gid="1" x="4" y="2" width="2" height="2"/><object id="3" gid="1" x="8" y="2">{off}</object>
        <object id="4" name="dart"><point/><properties><property name="2d:body.velocity.x" type="int" value="3"/></properties></object></objectgroup>"#
    );
    let engine = spawned(tmx("", &objects)).unwrap();
    assert_eq!(
        [1.0, 5.0, 9.0].map(|x| Space::new(&engine, 0).at(vec2(x, 1.0), 1).len()),
        [1, 1, 0]
    );
    assert_eq!(engine.get::<Body>(engine.find("dart").unwrap()).unwrap().velocity, vec2(3.0, 0.0));
}
