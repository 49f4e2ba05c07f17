//! Aseprite's JSON exports, with each of its export options.

use venus_ecs::serde_json::{Value, json};

use super::{assert_warns, steps};
use crate::common::*;

/// An export with frames of these names, between commas. A name that ends in `.` gets the extension
/// that Aseprite writes by default.
fn export(names: &str, tags: &[(&str, u32, u32)]) -> Value {
    let frames = names.split(',').enumerate().map(|(index, name)| {
        json!({
            "filename": if name.ends_with('.') { format!("{name}aseprite") } else { name.into() },
            "frame": {"x": 8 * index, "y": 0, "w": 8, "h": 8},
            "spriteSourceSize": {"x": 0, "y": 0, "w": 8, "h": 8},
            "sourceSize": {"w": 8, "h": 8},
            "duration": 100,
        })
    });
    let tags = tags.iter().map(|(name, from, to)| json!({"name": name, "from": from, "to": to}));
    let meta = json!({"version": "1.3", "image": "s.png", "frameTags": Vec::from_iter(tags)});
    json!({"frames": Vec::from_iter(frames), "meta": meta})
}

fn load(export: &Value, suffix: &str) -> Result<Sheet> {
    let assets = Assets::new().with("s.json", export.to_string().into_bytes());
    Sheet::load(&assets, &format!("s.json{suffix}"))
}

/// `expected` has the steps of each tag's clip, between spaces.
#[track_caller]
fn check(names: &str, tags: &[(&str, u32, u32)], expected: &str, warnings: &[&str]) -> Sheet {
    let sheet = load(&export(names, tags), "").unwrap();
    let found =
        tags.iter().map(|tag| sheet.clip(tag.0).map_or("none".into(), |_| steps(&sheet, tag.0)));
    assert_eq!(Vec::from_iter(found).join(" "), expected);
    assert_warns(&sheet, warnings);
    sheet
}

#[test]
fn each_tag_counts_the_frames_of_its_own_sprite() {
    let two = "bat 0.,bat 1.,hero 0.,hero 1.";
    check(two, &[("bat_fly", 0, 1), ("hero_run", 0, 1)], "01 23", &[]);
    let sheet = check(two, &[("hero_run", 0, 1)], "23", &[]);
    assert_eq!(steps(&sheet, "bat"), "01");
    check(two, &[("up", 0, 0), ("down", 1, 1), ("run", 0, 1)], "0 1 23", &[]);
    let still = "coin.,hero 0.,hero 1.,hero 2.";
    let sheet = check(still, &[("run", 0, 1), ("jump", 2, 2)], "12 3", &[]);
    assert_eq!(steps(&sheet, "coin"), "0");
    check("0,1,0,1,2", &[("fly", 1, 1), ("run", 0, 2)], "1 234", &["default frame names"]);
    check("bat 0.,bat 1.,bat_big 0.,bat_big 1.", &[("bat_big_fly", 0, 1)], "23", &[]);

    check(two, &[("fly", 0, 1), ("run", 0, 1)], "01 23", &["{title}_{tag}"]);
    check(two, &[("run", 0, 1)], "01", &["which sprite the tag \"run\""]);
}

#[test]
fn frames_that_are_named_after_their_tags_go_to_them() {
    let tags = [("Frog_Idle", 0, 0), ("Frog_Hop", 1, 2), ("Owl_Idle", 0, 0), ("Owl_Flap", 1, 2)];
    let names =
        "Frog_Idle:0,Frog_Hop:0,Frog_Hop:1,Dust_:0,Dust_:1,Owl_Idle:0,Owl_Flap:0,Owl_Flap:1";
    assert_eq!(steps(&check(names, &tags, "0 12 5 67", &[]), "Dust"), "34");
    let nested = [("idle", 0, 0), ("attack", 1, 4), ("hit", 2, 3)];
    check("idle0,attack0,hit0,hit1,attack3", &nested, "0 1234 23", &[]);
    check("idle 0,attack 1,hit 2,hit 3,attack 4", &nested, "0 1234 23", &[]);
    check("idle,run,run", &[("idle", 0, 0), ("run", 1, 2)], "0 12", &[]);
    check("hit0,hit1,hit20,hit21", &[("hit", 0, 1), ("hit2", 2, 3)], "01 23", &[]);

    // With "Split Tags", untagged frames are left out, and those of two tags come twice.
    let split = "a #all 0.,a #all 1.,a #all 2.,a #end 0.,a #end 1.,a #hit2.";
    check(split, &[("all", 2, 4), ("end", 3, 4), ("hit2", 9, 9)], "012 34 5", &[]);
    let tags = [("idle", 0, 1), ("run", 2, 4)];
    check("a #run 0.,a #run 2.", &tags, "none 0-1", &["\"idle\" is left out", "Ignore Empty"]);
}

#[test]
fn frames_that_were_left_out_are_empty() {
    let tags = [("blink", 0, 1), ("walk", 2, 3)];
    let names = "hero 0.,hero 2.,hero 3.,hero 4.";
    check(names, &tags, "0- 12", &["\"blink\""]);
    check("hero 1.,hero 2.,hero 3.", &tags, "-0 12", &["\"blink\""]);
    check("hero 0.,hero 1.,hero 2.", &tags, "01 2-", &["\"walk\""]);
    check("a 0.,a 1.,b 0.,b 2.", &[("a_go", 0, 2), ("b_go", 0, 2)], "01- 2-3", &["a_go", "b_go"]);

    let mut old = export(names, &[("blink", 0, 0), ("walk", 1, 2)]);
    old["meta"]["version"] = "1.2.17".into();
    let sheet = load(&old, "").unwrap();
    assert_eq!(steps(&sheet, "walk"), "12");
    assert_warns(&sheet, &["Aseprite 1.2"]);
}

#[test]
fn other_names_leave_the_tags_as_positions() {
    let tags = [("a", 0, 1), ("b", 2, 3)];
    for names in
        ["f001,f002,f003,f004", "p10,p11,p12,p13", "head,arm,leg,tail", ",,,", "x0,x1,y0,y1"]
    {
        check(names, &tags, "01 23", &[]);
    }
    check("s 1.,s 2.,s 3.,s 4.", &tags, "01 23", &["count from 1"]);
}

#[test]
fn one_whole_sprite_keeps_its_tags_under_any_name_format() {
    check("0_run,1_run", &[("run", 0, 1)], "01", &[]);
    check("Sprite-0001,Sprite-0001,Sprite-0001", &[("run", 0, 2)], "012", &[]);
    check("run # 0.,run #go 1.,run #run 2.", &[("go", 1, 1), ("run", 2, 2)], "1 2", &[]);
    for renamed in ["x,a 1.,a 2.", "a 0.,x,a 2.", "a 0.,a 1.,x"] {
        check(renamed, &[("go", 0, 2)], "012", &[]);
    }
    check("2,3,4,5,6", &[("fall", 2, 3)], "23", &["count from 2"]);
    check("a 0,a 1,a 2,run 2", &[("a", 0, 2), ("run", 1, 3)], "012 123", &[]);
    check("s #cut 0.,s #hit 1.", &[("cut", 0, 1), ("all", 0, 1), ("hit", 1, 1)], "01 01 1", &[]);
}

#[test]
fn several_sprites_under_other_name_formats_are_placed_or_reported() {
    let tags = [("a", 0, 1), ("b", 2, 2), ("c", 0, 1)];
    check("10,11,12,10,11", &tags, "01 2 34", &["default frame names"]);
    check("0_bat,1_bat,0_fox,1_fox", &[("fox_run", 0, 1)], "23", &[]);
    let tags = [("walk", 1, 1), ("fly", 0, 1)];
    check("fox_walk 0.,fox_walk 1.,bat 0.,bat 1.", &tags, "1 23", &[]);
    let tags = [("a", 1, 1), ("b", 0, 2)];
    check("bat2,bat2,owl2,owl2,owl2", &tags, "1 012", &["which sprite the tag \"b\""]);
}

#[test]
fn a_tool_may_sort_the_keys_and_write_whole_numbers_with_a_point() {
    let names = Vec::from_iter((0..12).map(|number| format!("a {number}.")));
    let mut export = export(&names.join(","), &[("go", 1, 3)]);
    let frames = export["frames"].as_array().unwrap().iter();
    let keyed = frames.map(|frame| (frame["filename"].as_str().unwrap().to_owned(), frame.clone()));
    export["frames"] = json!(std::collections::BTreeMap::from_iter(keyed));
    export["meta"]["frameTags"][0]["to"] = json!(3.0);
    let sheet = load(&export, "").unwrap();
    assert!(sheet.frames().is_sorted_by_key(|frame| frame.source.min.x));
    assert_eq!(steps(&sheet, "go"), "123");
    export["meta"]["frameTags"][0]["to"] = json!(2.5);
    assert_says(load(&export, ""), &["\"go\"", "whole number"]);
}

#[test]
fn split_layers_are_chosen_by_name_and_stay_in_step() {
    let names = "a (body) 0.,a (body) 1.,a (body) 2.,a (hat (red)) 0.,a (hat (red)) 2.";
    let tags = [("idle", 0, 0), ("run", 1, 2)];
    check(names, &tags, "0 12", &["?layers=NAME"]);
    let mut export = export(names, &tags);
    export["frames"][1]["duration"] = 200.into();
    for layers in [json!([]), json!([{"name": "body"}, {"name": "hat (red)"}])] {
        export["meta"]["layers"] = layers;
        let sheet = load(&export, "?layers=hat (red)").unwrap();
        assert_eq!(["", "idle", "run"].map(|clip| steps(&sheet, clip)), ["3--4", "3", "--4"]);
        assert_warns(&sheet, &[]);
    }
    assert_says(load(&export, "?layers=cape"), &["s.json", "\"cape\"", "\"body\""]);

    let both = self::export(
        "a (x) #i.,a (x) #r 0.,a (x) #r 1.,a (y) #i.,a (y) #r 1.",
        &[("i", 3, 3), ("r", 5, 6)],
    );
    let sheet = load(&both, "?layers=y").unwrap();
    assert_eq!(["i", "r"].map(|clip| steps(&sheet, clip)), ["3", "-4"]);
}

#[test]
fn a_repeated_tag_gets_a_number_and_a_missing_duration_a_default() {
    let names = "a 0.,a 1.,a 2.,a 3.";
    let sheet = check(names, &[("fall", 0, 1), ("fall", 2, 3)], "01 01", &["s.json: two tags"]);
    assert_eq!(steps(&sheet, "fall #2"), "23");
    let sheet = check(names, &[("a", 0, 0), ("a", 1, 1), ("a #2", 2, 2)], "0 0 2", &["\"a #3\""]);
    assert_eq!(steps(&sheet, "a #3"), "1");

    let mut export = export(names, &[]);
    for frame in export["frames"].as_array_mut().unwrap() {
        frame.as_object_mut().unwrap().remove("duration");
    }
    let sheet = load(&export, "").unwrap();
    assert_eq!(steps(&sheet, ""), "0123");
    assert_warns(&sheet, &["100 ms"]);
}

#[test]
fn inner_padding_is_cut_off() {
    let mut export = export("hero.", &[]);
    export["frames"][0]["frame"] = json!({"x": 0, "y": 0, "w": 12, "h": 12});
    let frame = load(&export, "").unwrap().frames()[0];
    assert_eq!(frame, Rect::new(2.0, 2.0, 8.0, 8.0).into());
}

#[test]
fn the_image_is_found_beside_the_export() {
    let find = |written: Value, present: &str| {
        let mut export = export("hero.", &[]);
        export["meta"]["image"] = written;
        let assets = Assets::new().with("art/s.json", export.to_string().into_bytes());
        let sheet = Sheet::load(&assets.with(present, Vec::new()), "art/s.json")?;
        Result::<_>::Ok((sheet.picture(0).unwrap().image.to_string(), sheet.warnings().len()))
    };
    for (written, present, warnings) in [
        (json!("../png/a.png"), "png/a.png", 0),
        (json!("C:\\art\\a.png"), "art/a.png", 0),
        (json!("/home/me/a.png"), "art/a.png", 0),
        (Value::Null, "art/s.png", 0),
        (json!("old name.png"), "art/s.png", 1),
    ] {
        assert_eq!(find(written, present).unwrap(), (present.to_owned(), warnings));
    }
    assert_says(find(Value::Null, "other.png"), &["names no image", "art/s.png"]);
}

#[test]
fn a_slice_holds_from_its_key_on() {
    let mut export = export("a 0.,a 2.,a 3.,a 4.", &[]);
    let area = |x, w| json!({"x": x, "y": 1, "w": w, "h": 4});
    export["meta"]["slices"] = json!([{"name": "hit", "data": "fire", "keys": [
        {"frame": 2, "bounds": area(2, 9), "center": area(1, 1), "pivot": {"x": 1, "y": 2}},
        {"frame": 4, "bounds": area(0, 0)},
    ]}]);
    let sheet = load(&export, "").unwrap();
    assert_eq!([0, 1, 2, 3, 4].map(|frame| sheet.slices(frame).count()), [0, 1, 1, 0, 0]);
    let slice = sheet.slice("hit", 2).unwrap();
    assert_eq!((slice.bounds, &*slice.data), (Rect::new(2.0, 1.0, 9.0, 4.0), "fire"));
    assert_eq!(
        (slice.center, slice.pivot),
        (Some(Rect::new(3.0, 2.0, 1.0, 4.0)), Some(vec2(3.0, 3.0)))
    );
    assert_eq!(sheet.slice_picture("hit", 2).unwrap().source, Rect::new(18.0, 1.0, 6.0, 4.0));
}

#[test]
fn absurd_tags_are_refused() {
    assert_says(load(&export("a 0.", &[("far", 0, u32::MAX)]), ""), &["\"far\"", "1048576"]);
    assert_says(load(&export("a 0.", &[("back", 3, 1)]), ""), &["\"back\"", "before it begins"]);
    assert_says(load(&export("a 0.", &[("a", 0, 0); 4097]), ""), &["4096 tags"]);
}

#[test]
fn under_any_name_format_the_tags_are_right_or_there_is_a_warning() {
    let formats = [
        "{title} {frame}.",
        "{title} #{tag} {frame}.",
        "{frame}",
        "{frame1}",
        "{title}",
        "{tag}",
        "{title}_{frame}",
        "{title}{frame001}",
        "{title}_{tag}",
        "{tag}_{frame}",
        "{tag}{tagframe}",
        "{title}_{tag}_{frame}",
        "{title}_{tag}:{tagframe}",
        "{tagframe}",
        "{frame}_{title}",
        "{title}_{tagframe}",
        "{frame}_{tag}",
        "{tag}_{title}_{frame}",
        "{title}/{tag}/{frame001}",
    ];
    let mut random = fastrand::Rng::with_seed(1);
    for format in formats.iter().cycle().take(1900) {
        let (mut names, mut tags, mut wanted) = (Vec::new(), Vec::new(), Vec::new());
        let mut words = "idle run jump fall hit die fly swim dig".split(' ');
        let sprites = random.usize(1..=3);
        for title in &["bat", "fox", "owl"][..sprites] {
            let mut frame = 0;
            for _ in 0..random.usize(1..=3) {
                let (count, tag) = (random.u32(1..=3), words.next().filter(|_| random.u8(..5) > 0));
                if let Some(tag) = tag {
                    tags.push((tag, frame, frame + count - 1));
                    wanted.push(String::from_iter(
                        (names.len()..).take(count as usize).map(|it| format!("{it:x}")),
                    ));
                }
                for tag_frame in 0..count {
                    let parts = [
                        ("{title}", title.to_string()),
                        ("{tag}", tag.unwrap_or_default().into()),
                        ("{frame}", frame.to_string()),
                        ("{frame1}", (frame + 1).to_string()),
                        ("{frame001}", format!("{:03}", frame + 1)),
                        ("{tagframe}", if tag.is_some() { tag_frame } else { frame }.to_string()),
                    ];
                    names.push(
                        parts
                            .iter()
                            .fold(format.to_string(), |name, (from, to)| name.replace(from, to)),
                    );
                    frame += 1;
                }
            }
        }
        let sheet = load(&export(&names.join(","), &tags), "").unwrap();
        let is_right =
            || tags.iter().zip(&wanted).all(|(tag, wanted)| steps(&sheet, tag.0) == *wanted);
        let has_warned = !sheet.warnings().is_empty();
        assert!(has_warned || is_right(), "{names:?} {tags:?}");
        assert!(!has_warned || !format.contains("{title}_{tag}"), "{names:?} {tags:?}");
    }
}
