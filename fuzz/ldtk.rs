//! An LDtk project, which is file `0`, with its levels' files.
#![no_main]

mod maps;

use venus_2d::{ImportOptions, WorldMap};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let options = ImportOptions::new().allow_missing_prefabs();
    maps::check_world(WorldMap::ldtk(&maps::files(text), "0", &options));
});
