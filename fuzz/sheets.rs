//! What the targets for sprite sheets share.

use venus_2d::prelude::*;

/// Loads a sheet. It must either fail by name, or have clips that show only frames that it has.
pub fn load(assets: &Assets, path: &str) -> Option<Sheet> {
    let sheet = Sheet::load(assets, path)
        .inspect_err(|error| assert!(format!("{error:#}").contains(path)))
        .ok()?;
    assert!(sheet.warnings().iter().all(|warning| warning.starts_with(path)));
    assert!(sheet.clip("").is_some());
    for name in sheet.clip_names() {
        let clip = sheet.clip(name).unwrap();
        assert!(clip.seconds() > 0.0);
        for time in [-1.0, 0.0, 0.12, clip.seconds() / 2.0, clip.seconds(), f32::MAX] {
            assert!(sheet.picture(clip.frame_at(time)).is_some());
        }
    }
    for frame in 0..sheet.frames().len() {
        for slice in sheet.slices(frame) {
            let picture = sheet.slice_picture(&slice.name, frame);
            assert!(picture.is_none_or(|part| part.image == sheet.picture(frame).unwrap().image));
        }
    }
    Some(sheet)
}
