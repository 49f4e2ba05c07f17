//! Plays each step on a new game's assets, with the files that the page adds.

use std::fs;
use std::process::Command;

use venus_ecs::serde_json::{self, Value, json};

const STEPS: [&str; 3] =
    [env!("CARGO_BIN_EXE_step1"), env!("CARGO_BIN_EXE_step2"), env!("CARGO_BIN_EXE_step3")];

#[test]
fn each_step_draws_and_the_levels_can_be_played_through() {
    let root = tempfile::tempdir().unwrap();
    let assets = root.path().join("assets");
    fs::create_dir_all(assets.join("levels")).unwrap();
    for file in ["things.json", "things.png"] {
        fs::copy(format!("assets/{file}"), assets.join(file)).unwrap();
    }
    let run = |step: usize, flags: &str| {
        let mut command = Command::new(STEPS[step]);
        command.args(flags.split(' ')).current_dir(&root).env("CARGO_MANIFEST_DIR", root.path());
        let output = command.output().unwrap();
        assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
        String::from_utf8(output.stdout).unwrap()
    };
    let mut step = 0;
    for block in include_str!("../../../docs/platformer.md").split("```") {
        if let Some((path, text)) = block.strip_prefix("json ").and_then(|it| it.split_once('\n')) {
            fs::write(root.path().join(path.trim()), text).unwrap();
        } else if block.starts_with("rust") && block.contains("fn main") {
            run(step, &format!("--ticks 30 --screenshot picture.png --save {step}.json"));
            step += 1;
        }
    }
    assert_eq!(step, STEPS.len());

    // The hero runs right and hops, steered through the save.
    let save = root.path().join("1.json");
    let mut said = String::new();
    for _ in 0..40 {
        let mut world: Value = serde_json::from_str(&fs::read_to_string(&save).unwrap()).unwrap();
        let entities = world["entities"].as_array_mut().unwrap();
        for entity in entities.iter_mut().filter(|it| it["components"]["hero"].is_object()) {
            let controller = &mut entity["components"]["kit:platformer"];
            controller["player"] = Value::Null;
            controller["direction"] = json!([1.0, 0.0]);
            controller["jump"] = json!(controller["jump"] != true);
        }
        fs::write(&save, world.to_string()).unwrap();
        said += &run(2, "--ticks 22 --load 1.json --save 1.json");
    }
    assert!(said.contains("meadow, ") && said.contains("cliffs, "), "{said}");
    assert!(said.contains(", 2 coins"), "{said}");
}
