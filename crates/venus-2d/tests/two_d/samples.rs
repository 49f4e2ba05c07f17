//! Loads other people's files, which aren't ours to ship: `SAMPLES=folder cargo test -- --ignored samples`.

use std::path::{Path, PathBuf};

use venus_2d::{ImportOptions, Painter, WorldMap};
use venus_ecs::serde_json::{self, Value};

use crate::common::*;

fn files(folder: &Path) -> Vec<PathBuf> {
    let paths = folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    paths.flat_map(|path| if path.is_dir() { files(&path) } else { vec![path] }).collect()
}

/// What each quad shows, and where.
fn drawing_of(assets: &Assets, path: &str) -> Result<Vec<String>> {
    let mut engine = with_gravity(0.0);
    engine.add_plugin(TileMaps::new())?;
    let options = ImportOptions::new().allow_missing_prefabs();
    TiledMap::load_with(assets, path, &options)?.spawn(&mut engine, &SceneOptions::new())?;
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

/// LDtk writes where each tile is in its image and which levels touch, and the loader reads neither.
fn check_ldtk(assets: &Assets, path: &str, json: &Value) {
    let list = |value: &Value| value.as_array().cloned().unwrap_or_default();
    let world =
        WorldMap::ldtk(assets, path, &ImportOptions::new().allow_missing_prefabs()).unwrap();
    let mut engine = with_gravity(0.0);
    engine.add_plugin(TileMaps::new()).unwrap();
    world.define_levels(&mut engine).unwrap();
    for level in list(&json["levels"]) {
        let own = world.level(level["identifier"].as_str().unwrap()).unwrap();
        let entry = engine.change_level(&own.name, &SceneOptions::new()).unwrap();
        println!("{path}: {} entities, {:?}", entry.scene.ids().len(), entry.warnings);
        engine.step(DT).unwrap();
        engine.deserialize(&engine.serialize().unwrap()).unwrap();
        if !json["worldLayout"].as_str().unwrap().starts_with("Linear") {
            assert_eq!(world.neighbors(&own.name).count(), list(&level["__neighbours"]).len());
        }
        let mut drawing = DrawList::new(own.area.size() + 200.0);
        drawing.lens = Lens::fixed(own.area.center(), 1.0);
        engine.draw(&mut drawing, 0.0).unwrap();
        let found = Vec::from_iter(drawing.quads().iter().filter_map(|quad| {
            let corner = quad.corners().into_iter().reduce(Vec2::min)? - 100.0;
            Some([corner.round(), quad.picture.as_ref()?.source.min])
        }));
        let layers = list(&level["layerInstances"]);
        let entities = layers.iter().map(|layer| list(&layer["entityInstances"]).len());
        assert_eq!(engine.query::<&venus_2d::Class>().count(), entities.sum::<usize>(), "{path}");
        for layer in layers.iter().filter(|layer| layer["visible"] == true) {
            let vector = |value: Value| serde_json::from_value::<Vec2>(value).unwrap();
            let offset = vector(
                ["__pxTotalOffsetX", "__pxTotalOffsetY"]
                    .iter()
                    .map(|&key| layer[key].clone())
                    .collect(),
            );
            for tile in [list(&layer["gridTiles"]), list(&layer["autoLayerTiles"])].concat() {
                let wanted = [vector(tile["px"].clone()) + offset, vector(tile["src"].clone())];
                assert!(found.contains(&wanted), "{path}: {} has no {tile}", own.name);
            }
        }
    }
}

#[test]
#[ignore = "it needs a folder of samples"]
fn every_sample_loads_and_both_forms_of_a_map_agree() {
    let folder = PathBuf::from(std::env::var_os("SAMPLES").expect("SAMPLES names a folder"));
    let (assets, mut counts) = (Assets::folder(&folder), [0; 4]);
    for file in files(&folder) {
        let (path, text) = (
            file.strip_prefix(&folder).unwrap().to_str().unwrap(),
            std::fs::read_to_string(&file).unwrap(),
        );
        if path.ends_with(".json") && text.contains("\"sourceSize\"") {
            let sheet = Sheet::load(&assets, path).unwrap();
            assert_eq!(sheet.frames().len(), text.matches("\"sourceSize\"").count(), "{path}");
            counts[0] += 1;
        } else if path.ends_with(".ldtk") {
            check_ldtk(&assets, path, &serde_json::from_str(&text).unwrap());
            counts[3] += 1;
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
    let [sheets, maps, twins, projects] = counts;
    println!("{sheets} sheets, {maps} maps with tiles, {twins} in both forms, {projects} projects");
    assert!(sheets + maps + projects > 0);
}
