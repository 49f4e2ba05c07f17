//! Loads other people's files, which aren't ours to ship: `SAMPLES=folder cargo test -- --ignored`.

use std::path::{Path, PathBuf};

use venus_2d::Painter;

use crate::common::*;

fn files(folder: &Path) -> Vec<PathBuf> {
    let paths = folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    paths.flat_map(|path| if path.is_dir() { files(&path) } else { vec![path] }).collect()
}

/// What each quad shows, and where.
fn drawing_of(assets: &Assets, path: &str) -> Result<Vec<String>> {
    let mut engine = with_gravity(0.0);
    engine.add_plugin(TileMaps::new())?;
    TiledMap::load(assets, path)?.spawn(&mut engine, &SceneOptions::new())?;
    engine.step(DT)?;
    engine.deserialize(&engine.serialize()?)?;
    let list = drawn(&mut engine, vec2(640.0, 480.0));
    ensure!(list.warnings().next().is_none());
    Painter::new(assets.clone()).png(&list, 1.0)?;
    Ok(list
        .quads()
        .iter()
        .map(|quad| {
            format!("{:?} {:?} {:?}", quad.picture, quad.color, quad.corners().map(Vec2::round))
        })
        .collect())
}

#[test]
#[ignore = "it needs a folder of samples"]
fn every_sample_loads_and_both_forms_of_a_map_agree() {
    let folder = PathBuf::from(std::env::var_os("SAMPLES").expect("SAMPLES names a folder"));
    let (assets, mut counts) = (Assets::folder(&folder), [0; 3]);
    for file in files(&folder) {
        let (path, text) = (
            file.strip_prefix(&folder).unwrap().to_str().unwrap(),
            std::fs::read_to_string(&file).unwrap(),
        );
        if path.ends_with(".json") && text.contains("\"sourceSize\"") {
            let sheet = Sheet::aseprite(&assets, path).unwrap();
            assert_eq!(sheet.frames().len(), text.matches("\"sourceSize\"").count(), "{path}");
            assert!(
                sheet.frames().is_sorted_by_key(|frame| (frame.source.min.y, frame.source.min.x)),
                "{path}"
            );
            counts[0] += 1;
        } else if path.ends_with(".tmx") && !text.contains("orientation=\"orthogonal\"") {
            assert_says(drawing_of(&assets, path), &["maps aren't supported"]);
        } else if path.ends_with(".tmx") {
            let drawing = drawing_of(&assets, path).unwrap();
            counts[1] += usize::from(!drawing.is_empty());
            if file.with_extension("json").exists() {
                assert_eq!(
                    drawing_of(&assets, &path.replace(".tmx", ".json")).unwrap(),
                    drawing,
                    "{path}"
                );
                counts[2] += 1;
            }
        } else if path.ends_with(".json")
            && text.contains("\"tilecount\"")
            && !text.contains("\"layers\"")
        {
            let map = r#"<map version="1.9" orientation="orthogonal" width="1" height="1" tilewidth="32" tileheight="32">
                <tileset firstgid="1" source="SET"/><layer width="1" height="1"><data encoding="csv">1</data></layer></map>"#;
            let with = |set: &str| {
                drawing_of(&assets.clone().with("one", map.replace("SET", set).into_bytes()), "one")
                    .unwrap()
            };
            let (drawing, twin) = (with(path), file.with_extension("tsx"));
            assert!(
                drawing.len() == 1
                    && (!twin.exists() || with(&path.replace(".json", ".tsx")) == drawing),
                "{path}"
            );
        }
    }
    println!("{} sheets, {} maps with tiles, {} in both forms", counts[0], counts[1], counts[2]);
    assert!(counts.iter().all(|&count| count > 0));
}
