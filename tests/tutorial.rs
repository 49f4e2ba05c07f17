//! Follows docs/tutorial.md from an empty crate: each command must print what the page says.

use std::fs;
use std::path::Path;
use std::process::Command;

/// Items begin at the left margin, after an empty line.
fn items(code: &str) -> Vec<String> {
    let mut items = Vec::<String>::new();
    for paragraph in code.split("\n\n") {
        match items.last_mut().filter(|_| paragraph.starts_with(' ')) {
            Some(item) => *item += &format!("\n\n{paragraph}"),
            None => items.push(paragraph.to_owned()),
        }
    }
    items
}

fn name(item: &str) -> Option<&str> {
    let after =
        |line| ["fn ", "struct ", "const "].iter().find_map(|word| str::strip_prefix(line, word));
    item.lines().find_map(after)?.split(['(', ';', ':', ' ']).next()
}

fn assert_prints(project: &Path, command: &str, printed: &str) {
    if let Some(file) = command.strip_prefix("cat ") {
        return assert_eq!(fs::read_to_string(project.join(file)).unwrap().trim_end(), printed);
    }
    let mut words = command.strip_prefix("cargo ").unwrap().split_whitespace();
    let output = Command::new(env!("CARGO"))
        .args([words.next().unwrap(), "--quiet", "--offline", "--target-dir=target"])
        .args(words)
        .env("RUST_BACKTRACE", "0")
        .env_remove("RUST_LIB_BACKTRACE")
        .current_dir(project)
        .output()
        .unwrap();
    assert_eq!(output.status.success(), output.stderr.is_empty(), "{output:?}");
    let output = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    if command == "cargo test" {
        // The page shows only the lines that matter.
        assert!(output.contains(printed), "{printed}\nis not in\n{output}");
    } else {
        assert_eq!(output.trim_end(), printed, "{command}");
    }
}

#[test]
fn each_step_prints_what_the_page_says() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let project = Path::new(env!("CARGO_TARGET_TMPDIR")).join("tutorial");
    fs::create_dir_all(project.join("src")).unwrap();
    let _ = fs::remove_file(project.join("save.json"));
    let _ = fs::remove_file(project.join("tests/schemas.json"));
    fs::copy(root.join("Cargo.lock"), project.join("Cargo.lock")).unwrap();

    let page = include_str!("../docs/tutorial.md").replace('\r', "");
    let (mut program, mut commands) = (Vec::<String>::new(), 0);
    for block in page.split("```").skip(1).step_by(2) {
        match block.split_once('\n').unwrap() {
            ("toml", manifest) => {
                let manifest = manifest.replace("\"../venus-ecs\"", &format!("{root:?}"));
                fs::write(project.join("Cargo.toml"), manifest + "[workspace]\n").unwrap();
            }
            ("rust", code) => {
                for item in items(code) {
                    program.retain(|old| name(old).is_none() || name(old) != name(&item));
                    program.push(item);
                }
                fs::write(project.join("src/main.rs"), program.join("\n\n")).unwrap();
            }
            ("console", transcript) => {
                for exchange in format!("\n{transcript}").split("\n$ ").skip(1) {
                    let (command, printed) = exchange.split_once('\n').unwrap();
                    assert_prints(&project, command, printed.trim_end());
                    commands += 1;
                }
            }
            (language, _) => panic!("a block of {language:?} would go untested"),
        }
    }
    assert!(commands > 0);
}
