//! The game's files, which are built into the program.

use venus_2d::prelude::*;

/// Returns the game's assets. The built-in files are under `arena/`, and any other path is read
/// from `folder`.
pub fn assets(folder: &str) -> Assets {
    macro_rules! built_in {
        ($($name:literal)*) => {
            Assets::folder(folder)$(.with(concat!("arena/", $name), include_bytes!(concat!("../assets/", $name)).as_slice()))*
        };
    }
    built_in!(
        "prefabs.json" "garden.tmx" "crypt.tmx" "tiles.tsx" "tiles.png" "clouds.png"
        "hero.json" "hero.png" "tunic.json" "tunic.png" "things.json" "things.png"
    )
}

pub fn sheets(assets: &Assets) -> Result<Sheets> {
    let mut sheets = Sheets::new();
    for name in ["hero", "tunic", "things"] {
        sheets.insert(name, Sheet::aseprite(assets, &format!("arena/{name}.json"))?);
    }
    Ok(sheets)
}
