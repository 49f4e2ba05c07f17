//! TexturePacker's JSON. After a zero byte comes a second file, to which the first may refer.
#![no_main]

mod sheets;

use venus_2d::Assets;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let files = ["art/a.json", "art/b.json"].into_iter().zip(bytes.split(|&byte| byte == 0));
    let assets = files.fold(Assets::new(), |assets, (path, file)| assets.with(path, file.to_vec()));
    sheets::load(&assets, "art/a.json");
});
