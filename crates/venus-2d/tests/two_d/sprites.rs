#[cfg(all(feature = "aseprite", feature = "png"))]
mod ase_files;
mod atlases;
mod exports;

use venus_2d::Direction;

use crate::common::*;

fn engine_with(sheet: Sheet) -> Engine {
    let (mut engine, mut sheets) = (Engine::new(), Sheets::new());
    sheets.insert("sheet", sheet);
    engine.add_plugin(Sprites::new(sheets)).unwrap();
    engine
}

/// The frame before each tick of a quarter second, with `!` where the tick ends the clip.
pub fn frames(sheet: Sheet, clip: &str, ticks: u32) -> String {
    frames_at_speeds(sheet, clip, &vec![1.0; ticks as usize])
}

fn frames_at_speeds(sheet: Sheet, clip: &str, speeds: &[f32]) -> String {
    let all = sheet.frames().to_vec();
    let mut engine = engine_with(sheet);
    let id = engine.spawn(Sprite::new("sheet", clip));
    let (ended, mut shown) = (engine.subscribe::<ClipEnded>(), String::new());
    for &speed in speeds {
        engine.get_mut::<Sprite>(id).unwrap().parts[0].speed = speed;
        let source =
            drawn(&mut engine, Vec2::splat(99.0)).quads()[0].picture.as_ref().unwrap().source;
        shown += &format!("{:x}", all.iter().position(|frame| frame.source == source).unwrap());
        // Through a save, which must hold all of an animation's state.
        engine.deserialize(&engine.serialize().unwrap()).unwrap();
        engine.step(0.25).unwrap();
        shown.extend(ended.try_iter().map(|_| '!'));
    }
    shown
}

/// The frame in each 100 ms of a clip, with `-` for one that shows nothing.
fn steps(sheet: &Sheet, clip: &str) -> String {
    let clip =
        sheet.clip(clip).unwrap_or_else(|| panic!("no {clip:?} in {:?}", sheet.clip_names()));
    let step = |step: u32| match clip.frame_at(0.05 + 0.1 * step as f32) {
        index if sheet.frames()[index].source.size() == Vec2::ZERO => "-".to_owned(),
        index => format!("{index:x}"),
    };
    (0..(clip.seconds() * 10.0).round() as u32).map(step).collect()
}

/// There must be one warning for each of `parts`.
#[track_caller]
fn assert_warns(sheet: &Sheet, parts: &[&str]) {
    let warnings = sheet.warnings();
    let is_said = |(warning, part): (&String, &&str)| warning.contains(part);
    assert!(
        warnings.len() == parts.len() && warnings.iter().zip(parts).all(is_said),
        "{warnings:#?}"
    );
}

/// Paints a clip with its frames' top left corner at the origin.
#[cfg(feature = "png")]
fn picture_of(assets: &Assets, path: &str, clip: &str, size: Vec2) -> String {
    let mut engine = engine_with(Sheet::load(assets, path).unwrap());
    engine.spawn(Sprite::new("sheet", clip).with_anchor(Vec2::ZERO));
    engine.deserialize(&engine.serialize().unwrap()).unwrap();
    pixels::painted(&drawn(&mut engine, size), assets.clone())
}

fn grid() -> Sheet {
    Sheet::grid("sheet.png", Vec2::splat(8.0), 4, 1).unwrap()
}

#[test]
fn clips_play_in_their_order_and_say_when_they_end() {
    let three = || Clip::new(1..4, 0.25);
    for (clip, expected) in [
        (three(), "123!123!12"),
        (three().once(), "123!33333"),
        (three().passes(2), "123123!33"),
        (three().direction(Direction::Reverse), "321!321!32"),
        (three().direction(Direction::Reverse).once(), "321!11111"),
        (three().direction(Direction::PingPong), "1232!1232!"),
        (three().direction(Direction::PingPong).once(), "12321!111"),
        (three().once().direction(Direction::PingPong), "12321!111"),
        (three().direction(Direction::PingPong).passes(3), "1232123!3"),
        (three().direction(Direction::PingPongReverse), "3212!3212!"),
        (Clip::new([2], 0.5).direction(Direction::PingPong), "22!22!22!22!"),
        (Clip::timed([(0, 0.75), (3, 0.25)]), "0003!0003!"),
    ] {
        assert_eq!(
            frames(grid().with_clip("clip", clip.clone()).unwrap(), "clip", 8),
            expected,
            "{clip:?}"
        );
    }
    assert_says(grid().with_clip("long", Clip::new(0..5, 0.1)), &["\"long\"", "frame 4", "only 4"]);
    assert_says(grid().with_clip("still", Clip::new(0..1, 0.0)), &["\"still\"", "more than 0"]);
    assert_says(grid().with_clip("none", Clip::new([], 0.1)), &["no frames"]);
}

#[test]
fn a_clip_played_backwards_ends_at_its_start() {
    let three = || Clip::new(1..4, 0.25);
    for (clip, speeds, expected) in [
        (three(), &[-1.0; 7][..], "321!321!3"),
        (three().once(), &[-1.0; 5], "321!11"),
        (three().passes(2), &[-1.0; 7], "321321!1"),
        (three().direction(Direction::PingPong).once(), &[-1.0; 6], "12321!1"),
        // A door opens, closes, waits and opens again.
        (
            three().once(),
            &[1.0, 1.0, 1.0, 1.0, -1.0, -1.0, -1.0, 0.0, -1.0, 1.0, 2.0],
            "123!3321!1112!",
        ),
        (three().once(), &[1.0, -1.0, -1.0], "11!1"),
        (three().once(), &[9.0, -9.0, 9.0, 9.0], "1!3!1!3"),
    ] {
        let sheet = grid().with_clip("clip", clip).unwrap();
        assert_eq!(frames_at_speeds(sheet, "clip", speeds), expected, "{speeds:?}");
    }
}

#[test]
fn parts_play_apart_and_only_another_clip_restarts_one() {
    let mut engine = engine_with(grid().with_clip("hit", Clip::new(0..2, 0.25).once()).unwrap());
    let id =
        engine.spawn(Sprite::new("sheet", "").with_part(Part::new("sheet", "hit").with_speed(0.5)));
    let ended = engine.subscribe::<ClipEnded>();
    for _ in 0..6 {
        engine.get_mut::<Sprite>(id).unwrap().parts[1].play("hit");
        engine.step(0.25).unwrap();
    }
    let ended: Vec<_> = ended
        .try_iter()
        .filter(|ended| ended.part == 1)
        .map(|ended| (ended.entity, ended.clip))
        .collect();
    assert_eq!(ended, [(id, "hit".to_owned())]);
    engine.get_mut::<Sprite>(id).unwrap().play("");
    assert_eq!(engine.get::<Sprite>(id).unwrap().parts[1].time, 0.0);
}

#[test]
fn the_order_is_layer_then_z_then_y_and_a_despawn_changes_nothing() {
    let mut engine = engine_with(grid());
    let mut spawn = |layer, z, y, y_sort| {
        engine.spawn_on(
            layer,
            (Transform::at(9.0, y), Sprite::new("sheet", "").with_z(z).with_y_sort(y_sort)),
        )
    };
    let top = spawn(1, -5.0, 0.0, false);
    let high = spawn(0, 1.0, 0.0, false);
    let [near, far] = [20.0, 10.0].map(|y| spawn(0, 0.0, y, true));
    let equals = [30.0, 20.0, 10.0, 5.0].map(|y| spawn(0, -0.0, y, false));
    let order = |engine: &mut Engine| {
        drawn(engine, Vec2::splat(99.0))
            .quads()
            .iter()
            .map(|quad| quad.depth.entity)
            .collect::<Vec<_>>()
    };
    let mut expected = [&equals[..], &[far, near, high, top]].concat();
    assert_eq!(order(&mut engine), expected);
    engine.despawn(expected.remove(0));
    engine.add(equals[2], Parallax::default()).unwrap();
    assert_eq!(order(&mut engine), expected);
}

#[test]
fn the_camera_follows_stays_in_bounds_culls_and_scrolls_backgrounds_slower() {
    let mut engine = engine_with(grid());
    let hero = engine.spawn(Transform::at(1000.0, 0.0).with_rotation(1.0));
    let camera = engine.spawn(
        Camera::default().with_zoom(2.0).with_bounds(Some(Rect::new(0.0, 0.0, 5000.0, 5000.0))),
    );
    engine.set_parent(camera, hero).unwrap();
    engine.spawn_batch(
        (0..1000).map(|x| (Transform::at(x as f32 * 8.0 + 4.0, 4.0), Sprite::new("sheet", ""))),
    );
    engine.spawn_on(
        -1,
        (Transform::at(500.0, 0.0), Sprite::new("sheet", ""), Parallax(vec2(0.5, 0.0))),
    );
    let list = drawn(&mut engine, vec2(160.0, 100.0));
    assert_eq!((list.view().center, list.quads().len()), (vec2(1000.0, 25.0), 11));
    assert_eq!(list.quads()[0].corners()[0], vec2(72.0, 42.0));
    assert_eq!(list.quads()[1].corners()[2], vec2(16.0, 16.0));
    assert_eq!(list.view().to_world(vec2(16.0, 16.0)), vec2(968.0, 8.0));
}

#[test]
fn a_missing_sheet_or_clip_is_a_named_warning_and_a_placeholder() {
    let mut engine = engine_with(grid());
    engine.spawn_batch([Sprite::new("shet", ""), Sprite::new("sheet", "run")]);
    engine.step(DT).unwrap();
    let list = drawn(&mut engine, Vec2::splat(99.0));
    let warnings: Vec<_> = list.warnings().collect();
    assert_eq!(
        warnings,
        [
            r#"the sheet "sheet" has no clip "run", only [""]"#,
            r#"there is no sheet "shet", only ["sheet"]"#
        ]
    );
    assert!(list.quads().iter().any(|quad| quad.color == Color::rgb(255, 0, 255)));
}

fn export(hash: bool, tags: &str) -> Assets {
    let cels = (0..12).map(|number| {
        let (x, key) = (number * 8, if hash { format!("\"cel {number}\": ") } else { String::new() });
        format!(
            r#"{key}{{"frame": {{"x": {x}, "y": 0, "w": 4, "h": 6}}, "rotated": false, "duration": {},
            "spriteSourceSize": {{"x": 3, "y": 1, "w": 4, "h": 6}}, "sourceSize": {{"w": 8, "h": 8}}}}"#,
            if number == 1 { 500 } else { 250 }
        )
    });
    let (cels, [open, close]) =
        (cels.collect::<Vec<_>>().join(","), if hash { ['{', '}'] } else { ['[', ']'] });
    let text = format!(
        r#"{{"frames": {open}{cels}{close}, "meta": {{"image": "..\\art\\hero.png", "frameTags": [{tags}]}}}}"#
    );
    Assets::new().with("sheets/hero.json", text.into_bytes())
}

#[test]
fn aseprite_exports_load_in_file_order() {
    let tags = r#"{"name": "back", "from": 9, "to": 11, "direction": "reverse"},
        {"name": "swing", "from": 0, "to": 2, "direction": "pingpong", "repeat": "2"}"#;
    for hash in [true, false] {
        let sheet = Sheet::aseprite(&export(hash, tags), "sheets/hero.json").unwrap();
        assert!(
            sheet
                .frames()
                .iter()
                .map(|frame| frame.source.min.x)
                .eq((0..12u8).map(|number| f32::from(number) * 8.0))
        );
        assert_eq!(&*sheet.picture(0).unwrap().image, "art/hero.png");
        assert_eq!(frames(sheet.clone(), "back", 4), "ba9!b");
        assert_eq!(frames(sheet.clone(), "swing", 8), "0112110!0");
        let mut engine = engine_with(sheet);
        engine.spawn((Transform::at(4.0, 4.0), Sprite::new("sheet", "")));
        let [min, _, max, _] = drawn(&mut engine, Vec2::splat(99.0)).quads()[0].corners();
        assert_eq!([min, max], [vec2(3.0, 1.0), vec2(7.0, 7.0)]);
    }
    let load = |tags| Sheet::aseprite(&export(true, tags), "sheets/hero.json");
    assert_says(
        load(r#"{"name": "far", "from": 0, "to": 12}"#),
        &["hero.json", "\"far\"", "frame 12"],
    );
    assert_says(
        load(r#"{"name": "odd", "from": 0, "to": 1, "direction": "up"}"#),
        &["\"odd\"", "\"up\""],
    );
    assert_says(load("}"), &["hero.json", "line"]);
    assert_says(Sheet::aseprite(&Assets::new(), "gone.json"), &["gone.json"]);
}
