use crate::client::*;

fn floor() -> (Client, String) {
    let editor = Client::new(false);
    let id = editor.edit(json!({"op": "spawn", "prefab": "floor"}));
    editor.set(&id, "2d:tile-map.tilesets.0.count", "64");
    (editor, id)
}

fn picture(editor: &Client, id: &str, [right, bottom]: [i32; 2]) -> Vec<String> {
    let rows = editor.get(&format!("cells?id={id}&left=0&top=0&right={right}&bottom={bottom}"));
    serde_json::from_value::<Vec<Vec<String>>>(rows)
        .unwrap()
        .iter()
        .map(|row| row.join(" "))
        .collect()
}

fn stamp(id: &str, area: Value, rows: Value) -> Value {
    json!({"op": "fill", "id": id, "area": area, "brush": {"stamp": {"origin": [1, 0], "rows": rows}}})
}

#[test]
fn stamps_repeat_and_the_bucket_stays_within_its_region() {
    let (editor, id) = floor();
    assert_eq!(editor.get("maps")[0]["is_empty"], true);
    let refusal =
        |area| editor.refusal("edit", json!({"commands": [stamp(&id, area, json!([["1"]]))]}));
    assert_has(&refusal(json!({"flood": [0, 0]})), &["only within the map's tiles"]);
    assert_has(
        &refusal(json!({"rectangle": [[i32::MIN, i32::MIN], [i32::MAX, i32::MAX]]})),
        &["more than 1048576 cells"],
    );
    editor.edit(stamp(
        &id,
        json!({"rectangle": [[4, 2], [0, 0]]}),
        json!([["1", "2x"], ["0", "3"]]),
    ));
    assert_eq!(picture(&editor, &id, [5, 2]), ["2x 1 2x 1 2x 0", "3 0 3 0 3 0", "2x 1 2x 1 2x 0"]);
    editor.edit(stamp(&id, json!({"cells": [[2, 1], [4, 1]]}), json!([["0"]])));
    editor.edit(stamp(&id, json!({"flood": [1, 1]}), json!([["9"]])));
    assert_eq!(picture(&editor, &id, [5, 2]), ["2x 1 2x 1 2x 0", "3 9 9 9 9 0", "2x 1 2x 1 2x 0"]);
    editor.edit(stamp(&id, json!({"rectangle": [[0, 9], [999, 9]]}), json!([["7"]])));
    assert_eq!(editor.json(&id, "2d:tile-map")["cells"]["0,9"], "7*1000");
}

#[test]
fn terrain_gives_each_cell_the_tile_for_its_neighbours() {
    let (editor, id) = floor();
    // Tile 1 joins nothing. Joining up adds 1, right 2, down 4 and left 8. Tile 17 lacks only its top left corner.
    let joins = |sides: u8| {
        (0..4)
            .filter(|side| sides >> side & 1 == 1)
            .fold(0b1010_1010, |mask: u8, side| mask | 1 << (2 * side))
    };
    let tiles =
        Vec::from_iter((0..16).map(|sides| (sides + 1, joins(sides))).chain([(17, 0b0111_1111)]));
    let paint = |area, erases| {
        editor.edit(json!({"op": "fill", "id": id, "area": area, "brush": {"terrain": {"tiles": tiles, "erases": erases}}}))
    };
    paint(json!({"rectangle": [[0, 0], [2, 2]]}), false);
    assert_eq!(picture(&editor, &id, [3, 2]), ["7 15 13 0", "8 16 14 0", "4 12 10 0"]);
    paint(json!({"cells": [[3, 2]]}), false);
    paint(json!({"cells": [[0, 0]]}), true);
    assert_eq!(picture(&editor, &id, [3, 2]), ["0 7 13 0", "7 17 14 0", "4 12 12 9"]);
}
