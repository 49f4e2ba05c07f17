//! An Aseprite export either fails, or gives a sheet whose clips show only frames that it has.
#![no_main]

use venus_2d::prelude::*;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let assets = Assets::new().with("art/sheet.json", bytes.to_vec());
    let sheet = match Sheet::aseprite(&assets, "art/sheet.json") {
        Ok(sheet) => sheet,
        Err(error) => return assert!(format!("{error:#}").contains("art/sheet.json")),
    };
    assert!(sheet.clip("").is_some());
    // A sheet doesn't list its clips, so these are the names that the seeds use.
    for clip in ["", "a", "b"].into_iter().filter_map(|name| sheet.clip(name)) {
        assert!(clip.seconds() > 0.0);
        for time in [-1.0, 0.0, 0.12, clip.seconds() / 2.0, clip.seconds(), f32::MAX] {
            assert!(sheet.picture(clip.frame_at(time)).is_some());
        }
    }
});
