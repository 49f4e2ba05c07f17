//! TexturePacker's JSON.

use venus_ecs::serde_json::{Value, json};

use super::{assert_warns, engine_with, steps};
use crate::common::*;

fn frames(names: &[&str]) -> Value {
    let frame = |name| json!({"filename": name, "frame": {"x": 0, "y": 0, "w": 2, "h": 2}});
    names.iter().map(frame).collect()
}

fn assets(atlas: &Value) -> Assets {
    Assets::new().with("art/a.json", atlas.to_string().into_bytes())
}

#[test]
fn numbered_names_make_clips_and_every_frame_has_its_name() {
    let names = [
        "run_10.png",
        "run_2.png",
        "run_1.png",
        "ui/ok.png",
        "Die (2).png",
        "Die (1).png",
        "fly/007",
        "run.png",
    ];
    let atlas = json!({"frames": frames(&names), "meta": {"image": "a.png"}});
    let sheet = Sheet::load(&assets(&atlas), "art/a.json").unwrap();
    let clips = ["run", "Die", "fly", "ui/ok", "run_2"];
    assert_eq!(clips.map(|clip| steps(&sheet, clip)), ["210", "54", "6", "3", "1"]);
    assert_eq!(names.map(|name| steps(&sheet, name)).concat(), "01234567");
    assert_warns(&sheet, &[]);

    let atlas = json!({"frames": frames(&["a1", "a01", "a1"]), "meta": {"image": "a.png"},
        "animations": {"back": ["a01", "a1"], "lost": ["b"]}});
    let sheet = Sheet::load(&assets(&atlas), "art/a.json").unwrap();
    assert_eq!(steps(&sheet, "back"), "10");
    assert_warns(&sheet, &["two frames are named \"a1\"", "\"lost\"", "the same number"]);
}

#[test]
fn numbered_frames_beside_an_unnumbered_one_hide_nothing_silently() {
    let names = ["coin.png", "coin2.png", "run", "run1", "run2"];
    let atlas = json!({"frames": frames(&names), "meta": {"image": "a.png"}});
    let sheet = Sheet::load(&assets(&atlas), "art/a.json").unwrap();
    assert_eq!(["coin", "coin2", "run"].map(|clip| steps(&sheet, clip)), ["0", "1", "2"]);
    assert_warns(&sheet, &["\"run1\" and the frames after it"]);
}

#[test]
fn a_polygon_is_a_warning_and_a_negative_size_an_error() {
    let mut atlas = json!({"frames": frames(&["a", "b"]), "meta": {"image": "a.png"}});
    atlas["frames"][1]["triangles"] = json!([[0, 1, 2]]);
    let sheet = Sheet::load(&assets(&atlas), "art/a.json").unwrap();
    assert_warns(&sheet, &["\"b\" is trimmed to a polygon"]);
    atlas["frames"][1]["frame"]["w"] = json!(-2);
    assert_says(Sheet::load(&assets(&atlas), "art/a.json"), &["\"b\"", "-2 by 2"]);
}

#[test]
fn too_many_frames_or_files_are_refused() {
    let frame = r#"{"frame": {"w": 1, "h": 1}}"#;
    let page = format!(r#"{{"image": "a.png", "frames": [{}]}}"#, [frame; 32_768].join(","));
    let related =
        json!({"frames": frames(&["a"]), "meta": {"related_multi_packs": vec!["b"; 256]}});
    for (text, limit) in [
        (format!(r#"{{"textures": [{page}, {page}]}}"#), "65535 frames"),
        (related.to_string(), "256 files"),
        (" ".repeat((64 << 20) + 1), "64 MB"),
    ] {
        assert_says(Sheet::load(&Assets::new().with("a", text.into_bytes()), "a"), &[limit]);
    }
}

#[test]
fn a_clip_spans_the_pages_of_a_multi_atlas() {
    let [first, second] = [frames(&["go2", "go0"]), frames(&["go1"])];
    let pages = json!({"textures": [{"image": "0.png", "frames": first}, {"image": "1.png", "frames": second}]});
    let related =
        json!({"frames": first, "meta": {"image": "0.png", "related_multi_packs": ["b.json"]}});
    let other =
        json!({"frames": second, "meta": {"image": "1.png", "related_multi_packs": ["a.json"]}});
    assert_says(Sheet::load(&assets(&related), "art/a.json"), &["art/a.json", "art/b.json"]);
    for atlas in [pages, related] {
        let assets = assets(&atlas).with("art/b.json", other.to_string().into_bytes());
        let sheet = Sheet::load(&assets, "art/a.json").unwrap();
        assert_eq!(steps(&sheet, "go"), "120");
        let images = [0, 1, 2].map(|frame| sheet.picture(frame).unwrap().image.to_string());
        assert_eq!(images, ["art/0.png", "art/0.png", "art/1.png"]);
    }
}

#[test]
#[cfg(feature = "png")]
fn rotated_frames_are_upright_in_sprites_and_in_huds() {
    use crate::common::pixels::*;

    // Turned clockwise, a frame's left end lies at the top, so red over blue is red left of blue.
    let atlas = json!({"meta": {"image": "four.png"}, "frames": {
        "bar": {"frame": {"x": 0, "y": 0, "w": 2, "h": 1}, "rotated": true,
            "spriteSourceSize": {"x": 1, "y": 1, "w": 2, "h": 1}, "sourceSize": {"w": 3, "h": 2}},
        "square": {"frame": {"x": 0, "y": 0, "w": 2, "h": 2}, "rotated": true},
    }});
    let assets = four_colors().with("a.json", atlas.to_string().into_bytes());
    assert_eq!(super::picture_of(&assets, "a.json", "bar", vec2(3.0, 2.0)), "... .RB");
    assert_eq!(super::picture_of(&assets, "a.json", "square", vec2(3.0, 2.0)), "GW. RB.");

    let picture = Sheet::load(&assets, "a.json").unwrap().picture(0).unwrap();
    let mut list = DrawList::new(vec2(4.0, 2.0));
    list.picture(
        Depth::HUD,
        Rect { min: Vec2::ZERO, max: 2.0 * picture.size() },
        picture,
        Color::WHITE,
    );
    assert_eq!(painted(&list, assets), "RRBB RRBB");
}

#[test]
fn a_rotated_frame_has_its_upright_size_as_a_tile() {
    let frame = json!({"frame": {"x": 0, "y": 0, "w": 6, "h": 2}, "rotated": true});
    let atlas = json!({"frames": {"bar": frame}, "meta": {"image": "a.png"}});
    let picture = Sheet::load(&assets(&atlas), "art/a.json").unwrap().picture(0);
    let size = Vec2::splat(2.0);
    let mut tileset = Tileset::grid("a.png", size, 1, 1);
    tileset.tiles.insert(0, TileInfo::default().with_picture(picture));
    let mut map = TileMap::new(size, [tileset]);
    map.set(IVec2::ZERO, Tile::new(1));
    let mut engine = Engine::new();
    engine.add_plugin(TileMaps::new()).unwrap();
    engine.spawn((Transform::default(), map));
    let corners = drawn(&mut engine, Vec2::splat(9.0)).quads()[0].corners();
    assert_eq!(corners, [vec2(0.0, 2.0), vec2(0.0, 0.0), vec2(6.0, 0.0), vec2(6.0, 2.0)]);
}

#[test]
fn a_pivot_is_the_anchor_unless_the_sprite_has_its_own() {
    let mut atlas = json!({"frames": frames(&["a"]), "meta": {"image": "a.png"}});
    atlas["frames"][0]["pivot"] = json!({"x": 0, "y": 1});
    for (anchor, corner) in [(Vec2::splat(0.5), vec2(5.0, 3.0)), (Vec2::X, vec2(3.0, 5.0))] {
        let mut engine = engine_with(Sheet::load(&assets(&atlas), "art/a.json").unwrap());
        engine.spawn((Transform::at(5.0, 5.0), Sprite::new("sheet", "a").with_anchor(anchor)));
        assert_eq!(drawn(&mut engine, Vec2::splat(9.0)).quads()[0].corners()[0], corner);
    }
}

#[test]
fn another_kind_of_file_says_what_it_is() {
    for (bytes, cause) in [
        (&b"\x89PNG\r\n"[..], "Sheet::grid"),
        (b"<TextureAtlas/>", "XML"),
        (br#"{"layers": []}"#, "no frames"),
        (br#"{"textures": [{}]}"#, "no frames"),
    ] {
        assert_says(Sheet::load(&Assets::new().with("odd", bytes), "odd"), &["odd", cause]);
    }
}
