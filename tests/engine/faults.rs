//! Truncated, corrupt and oversized files, and disks that fail.

use fastrand::Rng;

use crate::common::*;

#[derive(Clone, Default, Serialize, Deserialize, Component)]
#[component(save = "chain")]
struct Chain(Option<Box<Chain>>);

#[derive(Clone, Serialize, Deserialize, Component)]
#[component(save = "tree")]
struct Tree(Vec<Tree>);

fn sample() -> Engine {
    let mut engine = Engine::new();
    engine.insert_resource(Score(3));
    let ids = engine.spawn_batch([A(1), A(-2)]);
    let point = Point { x: f32::NAN, y: 0.25 };
    engine.spawn(Entity::new().named("é\"").on_layer(-1).with(Link(ids[0])).with(point).with(Tag));
    engine.spawn(Tree(vec![Tree(vec![]), Tree(vec![])]));
    engine.despawn(ids[1]);
    engine
}

#[test]
fn every_prefix_of_a_save_is_an_error_that_changes_nothing() {
    let mut engine = sample();
    let text = engine.serialize().unwrap();
    for (end, _) in text.trim_end().char_indices() {
        assert!(
            engine.deserialize(&text[..end]).is_err() && engine.spawn_scene(&text[..end]).is_err()
        );
        assert_eq!(engine.serialize().unwrap(), text);
    }
}

#[test]
fn a_corrupt_save_loads_into_a_valid_world_or_changes_nothing() {
    let text = sample().serialize().unwrap();
    let mut rng = Rng::with_seed(1);
    let mut loads = 0;
    for _ in 0..4000 {
        let mut bytes = text.clone().into_bytes();
        for _ in 0..rng.u8(1..4) {
            let (at, from) = (rng.usize(..bytes.len()), rng.usize(..bytes.len()));
            match rng.u8(..4) {
                0 => bytes[at] = *rng.choice(b"0123456789v-/*\\\"{}[],: e").unwrap(),
                1 => _ = bytes.remove(at),
                2 => bytes.insert(at, b'0' + rng.u8(..10)),
                _ => _ = bytes.splice(at..at, bytes[from..bytes.len().min(from + 12)].to_vec()),
            }
        }
        let mut engine = sample();
        if engine.deserialize(&String::from_utf8_lossy(&bytes)).is_ok() {
            loads += 1;
            engine.spawn_batch([(); 3]);
            assert_eq!(reloaded(&engine).serialize().unwrap(), engine.serialize().unwrap());
        } else {
            assert_eq!(engine.serialize().unwrap(), text);
        }
    }
    assert!(loads > 50, "only {loads} got past the parser");
}

#[test]
fn huge_numbers_in_a_small_file_are_refused_or_cost_nothing() {
    for text in [
        r#"{"ids": {"slots": 4000000000}, "entities": []}"#,
        r#"{"ids": {"free": ["4000000000v1"]}, "entities": []}"#,
        r#"{"ids": {"free": ["1v0"]}, "entities": []}"#,
        r#"{"ids": {}, "entities": [{"id": "4000000000v1"}]}"#,
    ] {
        assert!(load_error(text).to_string().contains("max_unlisted_ids"));
        assert!(
            Engine::new().spawn_scene(text).unwrap().ids().iter().all(|id| id.to_string() == "0v1")
        );
    }
    let mut engine = Engine::new();
    let far = r#"{"tick": 18446744073709551615, "entities": [{"layer": 2147483647}, {"layer": -2147483648}]}"#;
    engine.deserialize(far).unwrap();
    engine.step(0.0).unwrap();
    assert_says(
        engine.spawn_scene_with(far, &SceneOptions::new().on_layer(0)),
        &["entity #1", "highest layer"],
    );
}

#[test]
fn nesting_is_limited_alike_for_saves_and_loads() {
    let deep = |depth| {
        format!(
            r#"{{"entities": [{{"components": {{"tree": {}{}}}}}]}}"#,
            "[".repeat(depth),
            "]".repeat(depth)
        )
    };
    let mut engine = Engine::new();
    assert_says(engine.deserialize(&deep(500_000)), &["nested too deeply", "max_depth"]);
    let endless = r#"{"entities": [{"components": {"chain": 1}}]}"#;
    assert_says(engine.deserialize(endless), &["nested too deeply"]);
    // Each level is a newtype and a list.
    assert!(engine.deserialize(&deep(65)).is_err());
    engine.deserialize(&deep(64)).unwrap();
    engine.serialize().unwrap();
    engine.save_settings_mut().max_depth = 127;
    assert_says(engine.serialize(), &["component \"tree\"", "nested too deeply"]);
}

#[test]
fn size_is_limited_alike_for_saves_and_loads() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("big.json");
    let mut engine = sample();
    engine.save(&path).unwrap();
    let text = engine.serialize().unwrap();
    engine.save_settings_mut().max_bytes = text.len();
    engine.load(&path).unwrap();
    engine.save_settings_mut().max_bytes -= 1;
    assert_says(engine.load(&path), &["big.json", "raise `max_bytes`"]);
    assert_says(engine.deserialize(&text), &["raise `max_bytes`"]);
    assert_says(engine.serialize(), &["it wouldn't load", "raise `max_bytes`"]);
}

/// A limit on file size kills the process in mid-write; with its signal ignored, it is a full disk.
#[cfg(unix)]
#[test]
fn a_kill_or_a_full_disk_leaves_the_old_save_whole() {
    const NAME: &str = "faults::a_kill_or_a_full_disk_leaves_the_old_save_whole";
    if let Some(path) = std::env::var_os("OVERFILL_SAVE") {
        let mut engine = Engine::new();
        engine.spawn_batch((0..2000).map(A));
        return assert_says(engine.save(path), &["can't write", "game.json"]);
    }
    for (prelude, survives) in [("trap '' XFSZ;", true), ("", false)] {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("game.json");
        sample().save(&path).unwrap();
        let mut child = std::process::Command::new("sh");
        child.args([
            "-c",
            &format!("{prelude} ulimit -c 0; ulimit -f 8; exec \"$0\" --exact {NAME}"),
        ]);
        let output =
            child.arg(std::env::current_exe().unwrap()).env("OVERFILL_SAVE", &path).output();
        assert_eq!(output.unwrap().status.success(), survives);
        assert_eq!(std::fs::read_to_string(&path).unwrap(), sample().serialize().unwrap());
        assert_eq!(folder.path().read_dir().unwrap().count(), if survives { 1 } else { 2 });
    }
}

#[cfg(unix)]
#[test]
fn a_save_preserves_symlinks_and_file_permissions() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let folder = tempfile::tempdir().unwrap();
    let [file, link] = ["file", "link"].map(|name| folder.path().join(name));
    std::fs::write(&file, "").unwrap();
    std::fs::set_permissions(&file, PermissionsExt::from_mode(0o600)).unwrap();
    symlink(&file, &link).unwrap();
    sample().save(&link).unwrap();
    let metadata = file.metadata().unwrap();
    assert!(
        link.is_symlink() && metadata.len() > 0 && metadata.permissions().mode() & 0o777 == 0o600
    );
}

#[cfg(unix)]
#[test]
fn the_first_save_through_links_reaches_their_target() {
    use std::os::unix::fs::symlink;
    let folder = tempfile::tempdir().unwrap();
    let [first, second, target] =
        ["save", "cloud/link", "cloud/file"].map(|name| folder.path().join(name));
    std::fs::create_dir(folder.path().join("cloud")).unwrap();
    symlink(&second, &first).unwrap();
    symlink("file", &second).unwrap();
    sample().save(&first).unwrap();
    assert!(first.is_symlink() && second.is_symlink() && target.is_file());

    std::fs::remove_file(&target).unwrap();
    symlink("link", &target).unwrap();
    assert_says(sample().save(&first), &["can't write", "loop"]);
}
