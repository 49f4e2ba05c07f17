//! The tool as a user runs it. `.ci/play.sh` also builds and plays the game that it writes.

use std::fs;
use std::path::Path;
use std::process::Command;

/// Returns whether it succeeded, and all that it printed.
fn venus(folder: &Path, words: &[&str]) -> (bool, String) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_cargo-venus"));
    // With no PATH, it finds neither pkg-config nor wasm-bindgen.
    command
        .arg("venus")
        .args(words)
        .current_dir(folder)
        .env("PATH", "")
        .env("CARGO", env!("CARGO"));
    let output = command.output().unwrap();
    (output.status.success(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
}

#[test]
fn a_new_game_is_short_has_its_name_and_depends_on_the_checkout_or_a_url() {
    let root = tempfile::tempdir().unwrap();
    let read = |path: &str| fs::read_to_string(root.path().join(path)).unwrap();
    let (succeeded, said) = venus(root.path(), &["new", "games/Moon Miner"]);
    assert!(succeeded, "{said}");
    assert_eq!(said.contains("libasound2-dev"), cfg!(target_os = "linux"), "{said}");
    let main = read("games/Moon Miner/src/main.rs");
    assert!(main.lines().count() <= 50 && main.contains("App::new(\"moon-miner\")"), "{main}");
    let manifest = read("games/Moon Miner/Cargo.toml");
    assert!(
        manifest.contains("name = \"moon-miner\"") && manifest.contains("venus-app = { path = ")
    );

    assert!(venus(root.path(), &["new", "other", "--git", "file:///my-game.git"]).0);
    assert!(read("other/Cargo.toml").contains("venus-ecs = { git = \"file:///my-game.git\" }"));
}

#[test]
fn mistakes_are_named_and_nothing_is_overwritten() {
    let root = tempfile::tempdir().unwrap();
    fs::create_dir(root.path().join("mine")).unwrap();
    fs::write(root.path().join("mine/Cargo.toml"), "precious").unwrap();
    for (words, complaint) in [
        (&["new", "mine"][..], "mine already exists"),
        (&["new", "3d"], "begin with a letter"),
        (&["new", "test"], "reserved"),
        (&["new"], "name the game's folder"),
        (&["build"], "use `new` or `web`"),
        (&["web", "--port", "high"], "--port takes a number"),
        (&["web"], "run this in a game's folder"),
    ] {
        let (succeeded, said) = venus(root.path(), words);
        assert!(!succeeded && said.contains(complaint), "{words:?}: {said}");
    }
    assert_eq!(fs::read_to_string(root.path().join("mine/Cargo.toml")).unwrap(), "precious");
    assert_eq!(fs::read_dir(root.path()).unwrap().count(), 1);
}
