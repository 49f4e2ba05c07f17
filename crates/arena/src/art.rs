//! The game's files, which are built into the program.

use venus_app::prelude::*;

/// Returns the game's assets. The built-in files are under `arena/` and `sounds/`, and any other path
/// is read from `folder`.
pub fn assets(folder: &str) -> Assets {
    assets!().or(Assets::folder(folder))
}
