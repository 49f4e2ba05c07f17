//! Compares pictures of random maps with those of `tmxrasterizer`, which comes with Tiled.

use std::path::Path;
use std::process::Command;

use fastrand::Rng;
use tiny_skia::{IntSize, Pixmap};

use crate::common::*;

const ORIENTATIONS: [&str; 4] = ["orthogonal", "isometric", "staggered", "hexagonal"];

/// Writes an image of noise with holes, in which any shift or wrong order shows.
fn write_image(rng: &mut Rng, path: &Path, [width, height]: [u32; 2]) {
    let pixels = (0..width * height).flat_map(|_| match rng.u8(..4) {
        0 => [0; 4],
        _ => [rng.u8(..), rng.u8(..), rng.u8(..), 255],
    });
    let size = IntSize::from_wh(width, height).unwrap();
    Pixmap::from_vec(pixels.collect(), size).unwrap().save_png(path).unwrap();
}

/// Each set has four tiles. Sizes are even, so that nothing lies on half a pixel.
fn tileset(rng: &mut Rng, folder: &Path, first: u32, cell: [u32; 2]) -> String {
    let (margin, spacing) = (rng.u32(..3), rng.u32(..3));
    let [width, height] = cell.map(|side| side + 4 * rng.u32(..3));
    let offset = format!(r#"<tileoffset x="{}" y="{}"/>"#, rng.i32(-3..4), rng.i32(-3..4));
    let alignment =
        rng.choice(["unspecified", "unspecified", "topleft", "center", "right"]).unwrap();
    let is_collection = rng.u8(..3) == 0;
    let mut image = |name: String, size: Option<[u32; 2]>| {
        let size = size.unwrap_or_else(|| [width, height].map(|side| side - 2 * rng.u32(..3)));
        write_image(rng, &folder.join(&name), size);
        format!(r#"<image source="{name}"/>"#)
    };
    let images = match is_collection {
        true => (0..4)
            .map(|id| {
                format!(r#"<tile id="{id}">{}</tile>"#, image(format!("{first}-{id}.png"), None))
            })
            .collect(),
        false => image(
            format!("{first}.png"),
            Some([width, height].map(|side| 2 * (side + margin) + spacing)),
        ),
    };
    format!(
        r#"<tileset firstgid="{first}" name="{first}" tilewidth="{width}" tileheight="{height}" margin="{margin}"
        spacing="{spacing}" objectalignment="{alignment}">{offset}{images}</tileset>"#
    )
}

fn random_map(rng: &mut Rng, folder: &Path, orientation: &str) -> String {
    let ([columns, rows], cell) =
        ([(); 2].map(|()| rng.u32(3..8)), [(); 2].map(|()| 4 * rng.u32(2..5)));
    let tilesets = [1, 5].map(|first| tileset(rng, folder, first, cell)).concat();
    // On a hexagonal map the third bit turns by 60 degrees, and no two renderers round that alike.
    let flips = if orientation == "hexagonal" { 0b110 } else { 0b111 };
    let mut layers = String::new();
    for _ in 0..rng.u8(1..3) {
        let gids = (0..columns * rows).map(|_| match rng.u32(..9) {
            0 => "0".to_owned(),
            gid => (gid | (rng.u32(..8) & rng.u32(..8) & flips) << 29).to_string(),
        });
        let data = Vec::from_iter(gids).join(",");
        layers += &format!(
            r#"<layer width="{columns}" height="{rows}" offsetx="{}" offsety="{}" opacity="{}">
            <data encoding="csv">{data}</data></layer>"#,
            rng.u8(..4),
            rng.u8(..4),
            rng.choice([1.0, 1.0, 0.6]).unwrap(),
        );
    }
    let objects = (1..rng.u8(1..7)).map(|id| {
        // These land on whole pixels of an isometric map too.
        let [x, y] = [columns, rows].map(|cells| rng.u32(..2 * cells) * cell[1] / 2);
        let (gid, rotation) =
            (rng.u32(1..9) | rng.u32(..4) << 30, rng.choice([0, 0, 90, 180]).unwrap());
        format!(r#"<object id="{id}" gid="{gid}" x="{x}" y="{y}" rotation="{rotation}"/>"#)
    });
    let objects: String = objects.collect();
    // Tiled's editor sorts isometric objects by their place on the screen, as we do. Its renderer doesn't.
    let order = if orientation == "isometric" || rng.bool() { "index" } else { "topdown" };
    write_image(rng, &folder.join("sign.png"), [7, 5]);
    format!(
        r#"<map orientation="{orientation}" renderorder="{}-{}" width="{columns}" height="{rows}" tilewidth="{}"
        tileheight="{}" hexsidelength="{}" staggeraxis="{}" staggerindex="{}">{tilesets}{layers}
        <objectgroup draworder="{order}">{objects}</objectgroup>
        <group offsetx="3"><imagelayer offsetx="0" offsety="2"><image source="sign.png"/></imagelayer></group></map>"#,
        rng.choice(["left", "right"]).unwrap(),
        rng.choice(["up", "down"]).unwrap(),
        cell[0],
        cell[1],
        2 * rng.u32(1..4),
        rng.choice(["x", "y"]).unwrap(),
        rng.choice(["odd", "even"]).unwrap(),
    )
}

/// Returns how many pixels differ, within the map's own rectangle.
fn differences(folder: &Path) -> Result<usize> {
    let mut command = Command::new("tmxrasterizer");
    command.args(["--no-smoothing", "map.tmx", "tiled.png"]).current_dir(folder);
    let output = command.env("QT_QPA_PLATFORM", "offscreen").output()?;
    ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let theirs = Pixmap::load_png(folder.join("tiled.png"))?;

    let (assets, mut engine) = (Assets::folder(folder), Engine::new());
    engine.add_plugin(TileMaps::new())?;
    let map = TiledMap::load(&assets, "map.tmx")?;
    map.spawn(&mut engine, &SceneOptions::new())?;
    ensure!(map.warnings(&engine)?.is_empty());
    // Its picture also has room for the layers' offsets, which are at most 3.
    let extra = vec2(theirs.width() as f32, theirs.height() as f32) - map.size();
    ensure!(extra.min_element() >= 0.0 && extra.max_element() <= 3.0, "the size is off by {extra}");
    Painter::new(assets)
        .png(&drawn(&mut engine, map.size()), 1.0)
        .map(|png| std::fs::write(folder.join("ours.png"), png))??;
    let ours = Pixmap::load_png(folder.join("ours.png"))?;
    let pixels = (0..ours.height()).flat_map(|y| (0..ours.width()).map(move |x| (x, y)));
    // A premultiplied colour is the colour over black, which is our background.
    let differs = |&(x, y): &(u32, u32)| {
        let [a, b] = [&ours, &theirs]
            .map(|it| it.pixel(x, y).unwrap())
            .map(|it| [it.red(), it.green(), it.blue()]);
        (0..3).any(|channel| a[channel].abs_diff(b[channel]) > 6)
    };
    Ok(pixels.filter(differs).count())
}

#[test]
#[ignore = "it needs tmxrasterizer"]
fn random_maps_of_each_orientation_look_as_in_tiled() {
    let mut failures = Vec::new();
    for (seed, orientation) in (0..160).zip(ORIENTATIONS.iter().cycle()) {
        let folder = tempfile::tempdir().unwrap();
        let map = random_map(&mut Rng::with_seed(seed), folder.path(), orientation);
        std::fs::write(folder.path().join("map.tmx"), map).unwrap();
        match differences(folder.path()) {
            Ok(0) => {}
            outcome => failures.push(format!("{orientation} in {:?}: {outcome:?}", folder.keep())),
        }
    }
    assert!(failures.is_empty(), "{failures:#?}");
}
