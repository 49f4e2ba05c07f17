//! Writes a new game from the template.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::files::write;

macro_rules! template {
    ($($path:literal)*) => {
        [$(($path, include_bytes!(concat!("../template/", $path)).as_slice())),*]
    };
}

const FILES: [(&str, &[u8]); 6] = template!(
    "build.rs" "assets/prefabs.json" "assets/things.json" "assets/things.png" "assets/sounds/coin.wav"
    "assets/levels/field.json"
);
const MANIFEST: &str = include_str!("../template/Cargo.toml.in");
const MAIN: &str = include_str!("../template/src/main.rs");

/// Each of venus-app's features for Linux, with its library's name in pkg-config and in Debian.
const LINUX_FEATURES: [(&str, &str, &str); 2] =
    [("sound", "alsa", "libasound2-dev"), ("gamepads", "libudev", "libudev-dev")];

/// Cargo refuses these as a program's name, or they would clash with a dependency.
const RESERVED: [&str; 10] = [
    "build",
    "deps",
    "examples",
    "incremental",
    "serde",
    "test",
    "venus-2d",
    "venus-app",
    "venus-ecs",
    "venus-kit",
];

pub struct Options {
    pub folder: PathBuf,
    pub git: Option<String>,
}

pub fn run(Options { folder, git }: &Options) -> Result<()> {
    let name = package_name(folder)?;
    ensure!(git.as_ref().is_none_or(|url| !url.is_empty()), "--git needs a repository's URL");
    let is_free =
        !folder.exists() || fs::read_dir(folder).is_ok_and(|mut all| all.next().is_none());
    ensure!(is_free, "{} already exists: name a new or an empty folder", folder.display());
    let checkout = Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2);
    let checkout = checkout.filter(|root| root.join("crates/venus-app/Cargo.toml").is_file());
    // A JSON string is a TOML string too.
    let [engine, app, kit] = match (git, checkout) {
        (Some(url), _) => [url; 3].map(|url| format!("git = {}", serde_json::json!(url))),
        (None, root) => {
            let root = root.context(
                "this tool was built from an archive, or from a checkout that is gone: name the \
                 engine's repository with --git URL",
            )?;
            let crates = root.join("crates");
            [root.to_owned(), crates.join("venus-app"), crates.join("venus-kit")]
                .map(|path| format!("path = {}", serde_json::json!(path.to_string_lossy())))
        }
    };
    let (features, missing): (Vec<_>, Vec<_>) =
        LINUX_FEATURES.into_iter().partition(|(_, library, _)| has_library(library));
    let features: Vec<_> = features.into_iter().map(|(feature, ..)| feature).collect();
    let manifest = MANIFEST
        .replace("my-game", &name)
        .replace("@FEATURES@", &format!("{features:?}"))
        .replace("@ENGINE@", &engine)
        .replace("@APP@", &app)
        .replace("@KIT@", &kit);

    write(&folder.join("Cargo.toml"), manifest.as_bytes())?;
    write(&folder.join("src/main.rs"), MAIN.replace("my-game", &name).as_bytes())?;
    write(&folder.join(".gitignore"), b"/target\n.recovery-*\n")?;
    for (path, bytes) in FILES {
        write(&folder.join(path), bytes)?;
    }
    // The game starts from the versions that the engine was tested with.
    if let Some(lock) = checkout.and_then(|root| fs::read(root.join("Cargo.lock")).ok()) {
        write(&folder.join("Cargo.lock"), &lock)?;
    }
    println!(
        "Wrote the game {name}. To play it:\n\n    cd \"{}\"\n    cargo run\n",
        folder.display()
    );
    println!("To play it in a browser:\n\n    cargo venus web --serve");
    for (feature, _, package) in missing {
        println!(
            "\nFor {feature} on Linux, install pkg-config and {package} (as Debian and Ubuntu name them),\n\
             and add {feature:?} to the features of venus-app in Cargo.toml."
        );
    }
    Ok(())
}

fn package_name(folder: &Path) -> Result<String> {
    let folder = std::path::absolute(folder)?;
    let name = folder.file_name().unwrap_or_default().to_string_lossy();
    let name = name.trim().to_lowercase().replace(' ', "-");
    let is_valid = name.len() <= 64
        && name.starts_with(|first: char| first.is_ascii_alphabetic())
        && name.chars().all(|letter| letter.is_ascii_alphanumeric() || "-_".contains(letter));
    ensure!(
        is_valid,
        "{name:?} can't name a game: use up to 64 ASCII letters, digits, - and _, and begin with a letter"
    );
    ensure!(!RESERVED.contains(&name.as_str()), "the name {name:?} is reserved: pick another");
    Ok(name)
}

/// Elsewhere than on Linux, no library is needed.
fn has_library(library: &str) -> bool {
    let found = || Command::new("pkg-config").args(["--exists", library]).status();
    !cfg!(target_os = "linux") || found().is_ok_and(|status| status.success())
}
