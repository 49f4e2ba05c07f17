//! The level folder `tests/release_2` was written by the second release. It must open in every later
//! one: never edit it.

use std::fs;

use crate::client::*;

#[test]
fn a_level_folder_keeps_its_settings_and_its_unsaved_work() -> Result<()> {
    let editor = Client::new(false);
    for file in fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/release_2"))? {
        let file = file?;
        fs::copy(file.path(), editor.level("").join(file.file_name()))?;
    }
    let editor = editor.restarted();
    editor.post("open", json!({"name": "a.json"}));
    let settings = editor.get("state")["settings"].take();
    assert_eq!(settings["layer_names"], json!({"-1": "cave", "2": "sky"}));
    assert_eq!(
        settings["terrains"],
        json!([{"name": "grass", "image": "a.png", "tiles": {"1": 17, "3": 255}}])
    );
    assert_eq!(
        settings["closed"],
        json!({"hidden": [2], "locked": [-1], "hidden_maps": ["1v1"], "locked_maps": ["2v1"]})
    );
    assert_eq!(editor.json("0v1", "loot")["gold"], 5);

    let offered = editor.get("levels")["recovered"][0].take();
    assert_eq!(offered["name"], "a.json");
    let unsaved = editor.text(offered["file"].as_str().unwrap());
    editor.post("recover", json!({"name": offered["file"]}));
    assert_eq!(editor.json("0v1", "loot")["gold"], 77);
    editor.post("save", json!({"force": ["changed"]}));
    assert_eq!(editor.text("a.json"), unsaved);
    Ok(())
}
