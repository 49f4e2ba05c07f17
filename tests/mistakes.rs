//! The usual mistakes don't compile, and the compiler says how to mend them.
//!
//! Each `//~ text` line in `mistakes/` must be in that file's errors. Only our own words are
//! matched, since the compiler's change between releases.

use std::fs;
use std::path::Path;
use std::process::Command;

#[test]
fn each_mistake_gets_its_message() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let project = Path::new(env!("CARGO_TARGET_TMPDIR")).join("mistakes");
    fs::create_dir_all(project.join("src")).unwrap();
    let manifest = format!(
        "[package]\nname = 'mistakes'\nedition = '2024'\n[workspace]\n[dependencies]\n\
         venus-ecs.path = {root:?}\nserde = {{ version = '1', features = ['derive'] }}\n"
    );
    fs::write(project.join("Cargo.toml"), manifest).unwrap();
    fs::copy(root.join("Cargo.lock"), project.join("Cargo.lock")).unwrap();

    let mut checked = 0;
    for case in fs::read_dir(root.join("tests/mistakes")).unwrap() {
        let path = case.unwrap().path();
        let source = fs::read_to_string(&path).unwrap();
        fs::write(project.join("src/main.rs"), &source).unwrap();
        let mut cargo = Command::new(env!("CARGO"));
        cargo.args(["check", "--offline", "--color=never", "--target-dir=target"]);
        let output = cargo.current_dir(&project).output().unwrap();
        let errors = String::from_utf8_lossy(&output.stderr);
        // The compiler quotes source lines, which mustn't pass for its messages.
        let messages: String = errors.lines().filter(|line| !line.contains("//~")).collect();
        assert!(!output.status.success(), "{path:?} compiles");
        for expected in source.lines().filter_map(|line| line.trim().strip_prefix("//~ ")) {
            assert!(messages.contains(expected), "{path:?}: {expected:?} is not in:\n{errors}");
            checked += 1;
        }
    }
    assert!(checked > 0);
}
