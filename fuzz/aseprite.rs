//! Aseprite's JSON exports, whole and with one layer chosen.
#![no_main]

mod sheets;

use venus_2d::Assets;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let assets = Assets::new().with("art/sheet.json", bytes.to_vec());
    for path in ["art/sheet.json", "art/sheet.json?layers=hat"] {
        sheets::load(&assets, path);
    }
});
