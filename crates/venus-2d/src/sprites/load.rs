//! Opens a sheet's file, whatever its format.

use venus_ecs::prelude::*;

use super::json::Document;
use super::{Sheet, atlas, export};
use crate::assets::Assets;
use crate::drawing::formats::{is_aseprite_file, missing_decoder, split_layers};

impl Sheet {
    /// Reads a sheet from a file. The file's contents tell its format:
    ///
    /// - An `.aseprite` or `.ase` file, which needs the `aseprite` feature. It shows its visible
    ///   layers. To choose layers or groups, append them to the path: `"hero.aseprite?layers=body,hat"`.
    /// - Aseprite's JSON export, in the hash or the array form. If its layers are split, choose one in
    ///   the same way.
    /// - TexturePacker's JSON, in the hash, the array or the multi-atlas form. Each frame is a clip
    ///   under its name, and `walk_1.png`, `walk_2.png` and so on also make up the clip `"walk"`.
    ///
    /// Each of Aseprite's tags becomes a clip, with its direction and its repeat count. Show the
    /// sheet's [`warnings`](Self::warnings) to whoever made the file.
    ///
    /// # Errors
    ///
    /// Returns an error if the file can't be read, is invalid, or lacks a chosen layer.
    #[doc(alias("texture_packer", "atlas"))]
    pub fn load(assets: &Assets, path: &str) -> Result<Self> {
        let mut sheet =
            read(assets, path).with_context(|| format!("can't load the sheet {path}"))?;
        for warning in &mut sheet.warnings {
            *warning = format!("{path}: {warning}");
        }
        Ok(sheet)
    }

    /// Reads an Aseprite file or export. It is the same as [`load`](Self::load).
    ///
    /// # Errors
    ///
    /// Fails as `load` does.
    pub fn aseprite(assets: &Assets, path: &str) -> Result<Self> {
        Self::load(assets, path)
    }
}

fn read(assets: &Assets, path: &str) -> Result<Sheet> {
    let (file, layers) = split_layers(path);
    match &*assets.read(file)? {
        #[cfg(feature = "aseprite")]
        bytes if crate::drawing::aseprite::IS_BUILT && is_aseprite_file(bytes) => {
            return super::ase::sheet(bytes, &crate::assets::normalize_path(file), layers);
        }
        bytes if is_aseprite_file(bytes) => return Err(missing_decoder("aseprite")),
        [0x89, b'P', b'N', b'G', ..] | [0xff, 0xd8, 0xff, ..] => {
            bail!("it is an image: load the JSON file that describes it, or use `Sheet::grid`")
        }
        [b'<', ..] => bail!("it is XML: export the sheet as JSON"),
        _ => {}
    }
    let document = Document::read(assets, file)?;
    if document.is_from_aseprite() {
        export::sheet(assets, file, &document, layers)
    } else {
        ensure!(layers.is_none(), "an atlas has no layers to choose from");
        atlas::sheet(assets, file, document)
    }
}
