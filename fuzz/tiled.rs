//! Tiled's files, XML or JSON. File `0` is a map or a world, `1` a tileset, and `3` a project.
#![no_main]

mod maps;

use venus_2d::prelude::*;
use venus_2d::{ImportOptions, WorldMap};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let (assets, mut options) = (maps::files(text), ImportOptions::new());
    if assets.read("3").is_ok() {
        options = options.tiled_project("3").allow_missing_prefabs();
    }
    if let Err(error) = Tileset::from_tiled(&assets, "1") {
        assert!(!format!("{error:#}").is_empty());
    }
    maps::check(&mut maps::new_engine(), |engine| {
        TiledMap::load_with(&assets, "0", &options)?.spawn(engine, &SceneOptions::new()).map(drop)
    });
    maps::check_world(WorldMap::tiled(&assets, "0", &options));
});
