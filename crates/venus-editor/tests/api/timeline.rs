use crate::client::*;

/// Two chests that fall side by side, and touch.
fn add_chests(editor: &Client) -> String {
    let id = editor.chest(0.0);
    editor.edit(json!({"op": "add", "id": id, "component": "2d:collider", "json": "{}"}));
    editor.edit(json!({"op": "duplicate", "ids": [id], "by": [1, 0]}));
    id
}

fn range(editor: &Client) -> [u64; 3] {
    let timeline = editor.get("timeline");
    ["first", "tick", "last"].map(|key| timeline[key].as_u64().unwrap())
}

#[test]
fn a_played_level_goes_to_any_tick_and_plays_on_from_there() {
    let editor = Client::new(false);
    let id = add_chests(&editor);
    let (level, place) = (editor.saved(), || editor.json(&id, "2d:transform"));
    assert_has(&editor.refusal("seek", json!({"tick": 0})), &["play it first"]);
    let mut places = vec![place()];
    for _ in 0..8 {
        editor.post("step", json!({}));
        places.push(place());
    }
    for tick in [3, 0, 8, 1, 7, 6] {
        editor.post("seek", json!({"tick": tick}));
        let change = editor.get(&format!("timeline?id={id}"))["change"].clone();
        assert_eq!((range(&editor), place()), ([0, tick as u64, 8], places[tick].clone()));
        if tick > 0 {
            let positions = ["before", "after"]
                .map(|side| change[side]["position"][1].as_f64().unwrap() as f32);
            assert_eq!(
                positions,
                [tick - 1, tick].map(|tick| places[tick]["position"][1].as_f64().unwrap() as f32)
            );
        }
    }
    editor.post("seek", json!({"tick": 1}));
    let event = &editor.get("timeline")["events"][0];
    assert_eq!((&event["name"], &event["sender"]), (&json!("ContactBegan"), &json!("physics")));
    assert_has(event["contents"].as_str().unwrap(), &["Contact {"]);

    // Another future replaces the old one, with its events.
    editor.post("seek", json!({"tick": 0}));
    editor.edit(json!({"op": "move", "ids": [id], "by": [500, 0]}));
    editor.post("step", json!({}));
    assert_eq!((range(&editor), &editor.get("timeline")["events"]), ([0, 1, 1], &json!([])));

    // The tick that panics is left for the one before it.
    editor.set(&id, "loot.gold", "13");
    editor.post("step", json!({}));
    assert_has(&editor.get("state")["failure"].to_string(), &["panicked"]);
    editor.post("seek", json!({"tick": 0}));
    assert_eq!(
        (editor.json(&id, "loot")["gold"].clone(), editor.get("state")["failure"].clone()),
        (json!(0), Value::Null)
    );
    editor.post("stop", json!({}));
    assert_eq!((editor.saved(), &editor.get("state")["undo"]), (level, &json!("edit")));
}

#[test]
fn an_attached_game_shows_its_failure_and_offers_only_the_steps_that_work() {
    let editor = Client::new(true);
    let id = editor.chest(0.0);
    let placed = range(&editor)[1];
    wait_until(|| range(&editor)[1] > placed + 5);
    editor.set(&id, "loot.gold", "14");
    wait_until(|| editor.get("state")["paused"] == true);
    assert_has(&editor.get("state")["failure"].to_string(), &["fourteen is too much"]);

    editor.post("seek", json!({"tick": placed + 1}));
    assert_eq!(
        (&editor.json(&id, "loot")["gold"], &editor.get("state")["redo"]),
        (&json!(0), &json!("edit"))
    );
    editor.post("step", json!({}));
    wait_until(|| range(&editor)[1..] == [placed + 2; 2]);
    assert_eq!(editor.get("state")["redo"], Value::Null);
}

#[test]
fn a_recording_is_searched_and_then_taken_over() {
    let editor = Client::new(false);
    editor.chest(99.0);
    let (level, mut engine, mut heights) = (editor.saved(), game(), vec![0.0]);
    let chests = [0.0, 1.0].map(|x| {
        engine.spawn((Transform::from(vec2(x, 0.0)), Body::dynamic(), Collider::default()))
    });
    engine.start_recording(editor.level("bug.replay")).unwrap();
    for _ in 0..150 {
        engine.step(1.0 / 60.0).unwrap();
        heights.push(engine.get::<Transform>(chests[0]).unwrap().position.y);
    }
    engine.stop_recording().unwrap();

    assert_eq!(editor.get("levels")["recordings"], json!(["bug.replay"]));
    editor.post("replay", json!({"name": "bug.replay"}));
    for tick in [150, 70, 1] {
        editor.post("seek", json!({"tick": tick}));
        let change = editor.get("timeline?id=0v1")["change"].clone();
        assert_eq!(range(&editor), [0, tick as u64, 150]);
        assert_eq!(
            ["before", "after"].map(|side| change[side]["position"][1].as_f64().unwrap() as f32),
            [heights[tick - 1], heights[tick]]
        );
    }
    assert_eq!(editor.get("timeline")["events"][0]["name"], "ContactBegan");
    assert_has(
        &editor.refusal("edit", json!({"commands": [{"op": "spawn"}]})),
        &["is a recording"],
    );
    editor.post("take_over", json!({}));
    wait_until(|| range(&editor)[1] > 3);
    assert_eq!((range(&editor)[0], &editor.get("state")["recording"]), (1, &Value::Null));
    editor.post("stop", json!({}));
    assert_eq!(editor.saved(), level);

    std::fs::write(editor.level("bad.replay"), "{}").unwrap();
    assert_has(&editor.refusal("replay", json!({"name": "bad.replay"})), &["bad.replay"]);
}
