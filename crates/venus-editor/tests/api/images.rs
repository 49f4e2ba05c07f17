//! The game's art, as the page gets it.

use std::io::Cursor;

use venus_2d::Picture;

use crate::client::*;

/// An Aseprite file of one pixel, with a red layer "body" under a blue layer "hat".
const HERO: &[u8] = include_bytes!("hero.aseprite");

#[test]
fn an_aseprite_file_is_served_as_a_png_of_the_chosen_layers() {
    let editor = Client::new(false);
    for (name, bytes) in [("hero.aseprite", HERO), ("cut.aseprite", &HERO[..150])] {
        std::fs::write(editor.folder.path().join("assets").join(name), bytes).unwrap();
    }
    let request = |path: &str| format!("GET /api/image?path={path}");
    for (path, expected) in
        [("hero.aseprite", [0, 0, 255, 255]), ("hero.aseprite%3Flayers%3Dbody", [255, 0, 0, 255])]
    {
        let answer = editor.bytes(&request(path), &editor.headers(), "");
        let start = answer.windows(4).position(|mark| mark == b"\x89PNG").unwrap();
        let mut reader = png::Decoder::new(Cursor::new(&answer[start..])).read_info().unwrap();
        assert_eq!(reader.next_row().unwrap().unwrap().data(), expected, "{path}");
    }
    let (status, answer) = editor.raw(&request("cut.aseprite"), &editor.headers(), "");
    assert_eq!(status, 404);
    assert_has(&answer, &["cut.aseprite", "damaged"]);
}

#[test]
fn the_palette_marks_a_rotated_picture() {
    let editor = Client::new(false);
    let floor = editor.edit(json!({"op": "spawn", "prefab": "floor", "at": [0, 0]}));
    let mut picture = Picture::new("b.png", Rect::new(1.0, 2.0, 3.0, 4.0));
    picture.rotated = true;
    let tiles = json!({"1": {"picture": picture}});
    editor.set(&floor, "2d:tile-map.tilesets.0.tiles", &tiles.to_string());
    let tiles = &editor.get(&format!("tiles?id={floor}"))["tiles"];
    assert_eq!(tiles[0].get("rotated"), None);
    assert_eq!(
        tiles[1],
        json!({"image": "b.png", "source": [1.0, 2.0, 3.0, 4.0], "rotated": true})
    );
}

#[test]
fn the_glyphs_of_a_text_are_served_though_they_are_in_no_file() {
    let editor = Client::new(false);
    let floor = editor.edit(json!({"op": "spawn", "prefab": "floor", "at": [0, 0]}));
    editor.edit(json!({"op": "add", "id": floor, "component": "2d:text", "json": "{}"}));
    editor.set(&floor, "2d:text.text", r#""Exit""#);
    let frame = editor.get("frame?x=0&y=0&zoom=1&width=99&height=99");
    assert!(frame["images"].as_array().unwrap().contains(&json!("venus:font")), "{frame}");
    let answer = editor.bytes("GET /api/image?path=venus%3Afont", &editor.headers(), "");
    assert!(answer.windows(4).any(|mark| mark == b"\x89PNG"));

    editor.set(&floor, "2d:text.on_screen", "true");
    for hud in [false, true] {
        let frame = editor.get(&format!("frame?x=0&y=0&zoom=1&width=99&height=99&hud={hud}"));
        assert_eq!(frame["images"].as_array().unwrap().contains(&json!("venus:font")), hud);
    }
}
