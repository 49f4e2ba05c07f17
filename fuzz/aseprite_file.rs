//! Aseprite's own files. If their layers can be composed, the image holds all of the sheet's frames.
#![no_main]

mod sheets;

use venus_2d::Pixels;
use venus_2d::prelude::*;

/// Two bytes can ask for a canvas that takes seconds, and it runs the same code as a small one.
const MAX_PIXELS: f32 = 65_536.0;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let assets = Assets::new().with("a.ase", bytes.to_vec());
    for path in ["a.ase", "a.ase?layers=gear/hat"] {
        let Some(sheet) = sheets::load(&assets, path) else { continue };
        let far = sheet.frames().iter().fold(Vec2::ZERO, |far, frame| far.max(frame.source.max));
        if far.element_product() <= MAX_PIXELS
            && let Ok(image) = Pixels::load(&assets, path)
        {
            assert_eq!(vec2(image.width as f32, image.height as f32), far);
            assert_eq!(image.rgba.len() as u32, image.width * image.height);
        }
    }
});
