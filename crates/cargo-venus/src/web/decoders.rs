//! Keeps the decoders that a game has no files for out of its download.
//!
//! venus-2d reads an environment variable for each while it is compiled. A feature wouldn't do, since
//! it must be on by default and a command line can't turn off a dependency's features.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use walkdir::{DirEntry, WalkDir};

/// Each variable, with the position and the bytes that mark a file of its format.
const DECODERS: [(&str, usize, &[u8]); 2] =
    [("VENUS_WITHOUT_ASEPRITE", 4, &[0xe0, 0xa5]), ("VENUS_WITHOUT_JPEG", 0, &[0xff, 0xd8, 0xff])];

/// Returns the variables of the decoders that no file in the package needs. It looks beyond `assets`,
/// because `include_bytes!` can take a file from anywhere.
pub fn unneeded(package: &Path) -> Vec<&'static str> {
    let mut unneeded = DECODERS.to_vec();
    let entries = WalkDir::new(package).follow_links(true).into_iter().filter_entry(may_be_packed);
    // A file that can't be read can't be packed either.
    for entry in entries.flatten().filter(|entry| entry.file_type().is_file()) {
        let mut start = [0; 6];
        if File::open(entry.path()).and_then(|mut file| file.read_exact(&mut start)).is_ok() {
            unneeded.retain(|(_, at, mark)| !start[*at..].starts_with(mark));
        }
    }
    unneeded.into_iter().map(|(variable, ..)| variable).collect()
}

/// Skips Cargo's output, the page's own files, and hidden folders such as `.git`.
fn may_be_packed(entry: &DirEntry) -> bool {
    let name = entry.file_name().to_string_lossy();
    entry.depth() != 1 || !(name == "target" || name == "web" || name.starts_with('.'))
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    #[test]
    fn a_decoder_stays_if_a_file_of_the_game_has_its_format_under_any_name() {
        let root = tempfile::tempdir().unwrap();
        let after_adding = |name: &str, bytes: &[u8]| {
            let path = root.path().join(name);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, bytes).unwrap();
            unneeded(root.path())
        };
        let jpeg = b"\xff\xd8\xff\xe0\0\x10JFIF";
        assert_eq!(after_adding("assets/empty.jpg", b"").len(), 2);
        assert_eq!(after_adding("web/cover.jpg", jpeg).len(), 2);
        assert_eq!(after_adding("assets/web/sky.png", jpeg), ["VENUS_WITHOUT_ASEPRITE"]);
        assert!(after_adding("src/hero.ase", b"\x80\0\0\0\xe0\xa5\x01\0").is_empty());
    }
}
