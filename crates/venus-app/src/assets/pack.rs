//! Packs a package's assets folder into its program.

use std::env;
use std::path::PathBuf;

use include_dir::{Dir, DirEntry};
use venus_2d::Assets;

/// Returns the files of the `assets` folder beside your `Cargo.toml`, as [`Assets`].
///
/// Every file is packed into the program. But when Cargo starts the game, as `cargo run` does, the
/// folder itself is read, so changes show while the game runs.
///
/// Cargo notices a new file only if the package has this `build.rs`, so the macro insists on it:
///
/// ```
/// fn main() {
///     println!("cargo::rerun-if-changed=assets");
/// }
/// ```
#[allow(clippy::needless_doctest_main, reason = "it shows a whole build script")]
#[macro_export]
macro_rules! assets {
    () => {{
        use $crate::__private::include_dir;
        const _: &str = env!(
            "OUT_DIR",
            "`assets!` needs a build.rs with `fn main() {{ println!(\"cargo::rerun-if-changed=assets\"); }}`, or new files wouldn't be packed"
        );
        static PACKED: include_dir::Dir = include_dir::include_dir!("$CARGO_MANIFEST_DIR/assets");
        $crate::__private::package_assets(env!("CARGO_PKG_NAME"), &PACKED)
    }};
}

/// Returns the package's folder if Cargo started this package's program, and otherwise its packed files.
pub fn package_assets(package: &str, packed: &'static Dir) -> Assets {
    let is_run_by_cargo = env::var_os("CARGO_PKG_NAME").is_some_and(|name| name == package);
    match env::var_os("CARGO_MANIFEST_DIR").filter(|_| is_run_by_cargo) {
        // A file outside the folder wouldn't be packed, so it must fail in development too.
        Some(root) => Assets::folder(PathBuf::from(root).join("assets")).confined(),
        None => with_files(Assets::new(), packed),
    }
}

fn with_files(assets: Assets, folder: &'static Dir) -> Assets {
    folder.entries().iter().fold(assets, |assets, entry| match entry {
        DirEntry::Dir(folder) => with_files(assets, folder),
        DirEntry::File(file) => assets.with(&file.path().to_string_lossy(), file.contents()),
    })
}
