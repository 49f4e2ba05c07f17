use std::collections::BTreeMap;
use std::fs;

use crate::common::*;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Component)]
#[component(transient)]
struct Taste {
    shake: bool,
    language: String,
}

fn taste() -> Taste {
    Taste { shake: true, language: "en".into() }
}

fn turn_off_shake(game: &mut Game) -> Result<()> {
    game.engine.resource_mut::<Taste>()?.shake = false;
    Ok(())
}

fn jump_keys(game: &Game) -> Vec<Key> {
    Bindings::of(&game.engine, 0).unwrap().last().unwrap().1.to_vec()
}

#[test]
fn settings_outlast_loads_and_runs_and_stay_out_of_saves() {
    let folder = tempfile::tempdir().unwrap();
    run(folder.path(), "--ticks 1 --data @", |game| {
        game.add_setting("taste", taste())?;
        assert_says(game.add_setting("volumes", taste()), "already a setting");
        game.save("before")?;
        game.on_frame(|game| {
            Bindings::bind(&mut game.engine, 0, "jump", [Key::J])?;
            game.engine.resource_mut::<Volumes>()?.set("music", 0.25);
            game.engine.resource_mut::<Taste>()?.shake = false;
            game.load("before")
        });
        Ok(())
    })
    .unwrap();
    assert!(
        !fs::read_to_string(folder.path().join("slot-before.json")).unwrap().contains("bindings")
    );
    run(folder.path(), "--ticks 1 --data @", |game| {
        game.add_setting("taste", taste())?;
        assert!(!game.engine.resource::<Taste>()?.shake);
        // What set-up or a plugin chooses is only the default.
        game.engine.insert_setting(taste());
        game.engine.resource_mut::<Volumes>()?.set("music", 0.5);
        game.engine.resource_mut::<Volumes>()?.set("voices", 0.5);
        game.on_frame(|game| {
            let volumes = game.engine.resource::<Volumes>()?;
            assert_eq!([volumes.get("music"), volumes.get("voices")], [0.25, 0.5]);
            assert_eq!(jump_keys(game), [Key::J]);
            assert!(!game.engine.resource::<Taste>()?.shake);
            Ok(())
        });
        Ok(())
    })
    .unwrap();
}

#[test]
fn a_typed_file_is_read_or_set_aside_and_unknown_entries_stay() {
    for (typed, is_valid) in [
        ("\u{feff}{\r\n\"taste\": {\"language\": \"fr\"}, \"newer\": 1}", true),
        ("{\"taste\": {\"language\": 7}, \"newer\": 1}", false),
        ("{\"taste\": {\"language\": \"fr\"", false),
    ] {
        let folder = tempfile::tempdir().unwrap();
        let read = |name| fs::read_to_string(folder.path().join(name)).ok();
        fs::write(folder.path().join("settings.json"), typed).unwrap();
        run(folder.path(), "--ticks 1 --data @", |game| {
            game.add_setting("taste", taste())?;
            let taste = game.engine.resource::<Taste>()?;
            assert_eq!((taste.shake, &*taste.language), (true, if is_valid { "fr" } else { "en" }));
            game.on_frame(turn_off_shake);
            Ok(())
        })
        .unwrap();
        let stored = read("settings.json").unwrap();
        assert!(stored.contains("\"shake\": false"));
        assert_eq!(stored.contains("newer"), typed.contains("newer"));
        assert_eq!(read("settings.unreadable.json").as_deref(), (!is_valid).then_some(typed));
    }
}

#[test]
fn a_removed_entry_stays_removed_and_two_windows_keep_each_others_changes() {
    #[derive(Clone, Serialize, Deserialize, Component)]
    #[component(transient)]
    struct Servers(BTreeMap<String, u16>);
    let default = || Servers([("a".into(), 1), ("b".into(), 2)].into());
    let folder = tempfile::tempdir().unwrap();
    run(folder.path(), "--ticks 1 --data @", |game| {
        game.add_setting("servers", default())?;
        game.on_frame(|game| {
            game.engine.resource_mut::<Servers>()?.0.remove("a");
            Ok(())
        });
        run(folder.path(), "--ticks 1 --data @", |other| {
            other.add_setting("taste", taste())?;
            other.on_frame(turn_off_shake);
            Ok(())
        })
    })
    .unwrap();
    run(folder.path(), "--ticks 1 --data @", |game| {
        game.add_setting("servers", default())?;
        game.add_setting("taste", taste())?;
        assert_eq!(Vec::from_iter(game.engine.resource::<Servers>()?.0.keys()), ["b"]);
        assert!(!game.engine.resource::<Taste>()?.shake);
        Ok(())
    })
    .unwrap();
}
