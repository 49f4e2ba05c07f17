//! The game's assets folder, and what is made from its files.

pub mod pack;

use std::collections::BTreeSet;
use std::sync::Arc;

use venus_2d::prelude::*;
use venus_2d::{Font, Fonts, ImportOptions, WorldMap};
use venus_ecs::Levels;

type Load = dyn Fn(&mut Engine, &Assets) -> Result<()> + Send + Sync;

/// Something that was made from files, and is made again when one of them changes.
#[derive(Clone)]
struct Loader {
    name: String,
    assets: Assets,
    load: Arc<Load>,
}

#[derive(Clone, Default, Component)]
#[component(transient)]
struct Loaders(Vec<Loader>);

/// What the loaders have to tell the user, until the runner shows it.
#[derive(Clone, Default, Component)]
#[component(transient)]
struct Warnings(Vec<String>);

/// The names of the levels that were defined from files. Any other may have been generated.
#[derive(Clone, Default, Component)]
#[component(transient)]
struct FileLevels(BTreeSet<String>);

pub trait Sealed {}

impl Sealed for Engine {}

/// Methods of [`Engine`] that set it up from asset files. While the game runs in a window, each file
/// is read again when it changes. If it is then broken, that is a message, and the old one stays.
///
/// ```no_run
/// # use venus_app::prelude::*;
/// # fn setup(game: &mut Game) -> Result<()> {
/// let Game { engine, assets, .. } = game;
/// engine.add_plugin(Sprites::default())?;
/// engine.add_sheet(assets, "hero", "hero.aseprite")?;
/// engine.add_prefabs(assets, "prefabs.json")?;
/// engine.add_tiled_level(assets, "cave", "levels/cave.tmx", &ImportOptions::new())?;
/// engine.change_level("cave", &SceneOptions::new())?;
/// # Ok(())
/// # }
/// ```
///
/// This trait is sealed.
#[doc(alias = "hot_reload")]
pub trait AssetFiles: Sealed {
    /// Adds a sprite sheet, from an Aseprite file, its JSON export, or TexturePacker's JSON, as
    /// [`Sheet::load`] reads them. The sheet's warnings are printed, and shown in the window.
    ///
    /// # Errors
    ///
    /// Returns an error if the file can't be read or is invalid, or the [`Sprites`] plugin is missing.
    fn add_sheet(&mut self, assets: &Assets, name: &str, path: &str) -> Result<()>;

    /// Adds a font for [`Text`](venus_2d::Text) components, as [`Font::load`] reads it.
    ///
    /// # Errors
    ///
    /// Returns an error if the file can't be read or is invalid.
    fn add_font(&mut self, assets: &Assets, name: &str, path: &str) -> Result<()>;

    /// Defines the prefabs that are in a file. Any that [can't be spawned](Engine::prefab_errors) is a warning.
    ///
    /// # Errors
    ///
    /// Returns an error if the file can't be read or is invalid.
    fn add_prefabs(&mut self, assets: &Assets, path: &str) -> Result<()>;

    /// Defines a level, from a file such as the editor writes. Define its prefabs first.
    ///
    /// # Errors
    ///
    /// Returns an error if the file can't be read. Its contents are checked when the level is entered.
    fn add_level(&mut self, assets: &Assets, name: &str, path: &str) -> Result<()>;

    /// Like [`add_level`](Self::add_level), for a Tiled map. A game that doesn't call it ships no code
    /// for Tiled.
    ///
    /// # Errors
    ///
    /// Fails as `add_level` does.
    fn add_tiled_level(
        &mut self,
        assets: &Assets,
        name: &str,
        path: &str,
        options: &ImportOptions,
    ) -> Result<()>;

    /// Defines and places the levels of a `.world` file from Tiled, and inserts its [`WorldMap`].
    ///
    /// # Errors
    ///
    /// Fails as [`WorldMap::tiled`] does.
    fn add_tiled_world(
        &mut self,
        assets: &Assets,
        path: &str,
        options: &ImportOptions,
    ) -> Result<()>;

    /// Defines and places the levels of an LDtk project, and inserts its [`WorldMap`].
    ///
    /// # Errors
    ///
    /// Fails as [`WorldMap::ldtk`] does.
    fn add_ldtk(&mut self, assets: &Assets, path: &str, options: &ImportOptions) -> Result<()>;

    /// Calls `load` now, and again whenever a file that it read has changed. Use it for files of
    /// your own. `name` is for messages.
    ///
    /// # Errors
    ///
    /// Returns the error of this first call.
    fn add_files(
        &mut self,
        assets: &Assets,
        name: &str,
        load: impl Fn(&mut Engine, &Assets) -> Result<()> + Send + Sync + 'static,
    ) -> Result<()>;
}

impl AssetFiles for Engine {
    fn add_sheet(&mut self, assets: &Assets, name: &str, path: &str) -> Result<()> {
        let (name, file) = (name.to_owned(), path.to_owned());
        self.add_files(assets, path, move |engine, assets| {
            let sheets = engine.resource::<Sheets>().ok();
            let mut sheets = sheets.context("add the `Sprites` plugin before any sheet")?.clone();
            let sheet = Sheet::load(assets, &file)?;
            warn(engine, sheet.warnings());
            sheets.insert(&name, sheet);
            // As a setting, the new sheet outlasts an undo.
            engine.insert_setting(sheets);
            Ok(())
        })
    }

    fn add_font(&mut self, assets: &Assets, name: &str, path: &str) -> Result<()> {
        let (name, file) = (name.to_owned(), path.to_owned());
        self.add_files(assets, path, move |engine, assets| {
            let mut fonts = engine.resource::<Fonts>().cloned().unwrap_or_default();
            fonts.insert(&name, Font::load(assets, &file)?);
            engine.insert_setting(fonts);
            Ok(())
        })
    }

    fn add_prefabs(&mut self, assets: &Assets, path: &str) -> Result<()> {
        crate::editor::note_prefab_file(self, assets, path);
        let file = path.to_owned();
        self.add_files(assets, path, move |engine, assets| {
            engine.define_prefabs(&assets.text(&file)?)?;
            warn(
                engine,
                &engine.prefab_errors().iter().map(ToString::to_string).collect::<Vec<_>>(),
            );
            // A present level is built from its prefabs.
            reload_present_levels(engine, |_| true)
        })
    }

    fn add_level(&mut self, assets: &Assets, name: &str, path: &str) -> Result<()> {
        let assets = assets.watched();
        let text = assets.text(path)?;
        ensure!(
            !text.trim_start().starts_with('<')
                && !text.contains("\"tiledversion\"")
                && !path.ends_with(".tmj"),
            "{path} is a Tiled map: add it with `add_tiled_level`"
        );
        ensure!(
            !path.ends_with(".world"),
            "{path} is a Tiled world: add it with `add_tiled_world`"
        );
        ensure!(!path.ends_with(".ldtk"), "{path} is an LDtk project: add it with `add_ldtk`");
        let (source, file) = (assets.clone(), path.to_owned());
        self.define_level_from(name, move |_: &Engine| source.text(&file));
        watch_level(self, assets, name, path);
        Ok(())
    }

    fn add_tiled_level(
        &mut self,
        assets: &Assets,
        name: &str,
        path: &str,
        options: &ImportOptions,
    ) -> Result<()> {
        let assets = assets.watched();
        assets.read(path)?;
        self.define_level_from(name, TiledMap::level(&assets, path, options));
        watch_level(self, assets, name, path);
        Ok(())
    }

    fn add_tiled_world(
        &mut self,
        assets: &Assets,
        path: &str,
        options: &ImportOptions,
    ) -> Result<()> {
        add_world(self, assets, path, options, WorldMap::tiled)
    }

    fn add_ldtk(&mut self, assets: &Assets, path: &str, options: &ImportOptions) -> Result<()> {
        add_world(self, assets, path, options, WorldMap::ldtk)
    }

    fn add_files(
        &mut self,
        assets: &Assets,
        name: &str,
        load: impl Fn(&mut Engine, &Assets) -> Result<()> + Send + Sync + 'static,
    ) -> Result<()> {
        let assets = assets.watched();
        load(self, &assets).with_context(|| format!("can't load {name}"))?;
        add_loader(self, Loader { name: name.to_owned(), assets, load: Arc::new(load) });
        Ok(())
    }
}

fn add_world(
    engine: &mut Engine,
    assets: &Assets,
    path: &str,
    options: &ImportOptions,
    read: fn(&Assets, &str, &ImportOptions) -> Result<WorldMap>,
) -> Result<()> {
    let (assets, file, options) = (assets.watched(), path.to_owned(), options.clone());
    let load = move |engine: &mut Engine, assets: &Assets| {
        let world = read(assets, &file, &options)?;
        world.define_levels(engine)?;
        note_file_levels(engine, world.levels().iter().map(|level| &*level.name));
        reload_present_levels(engine, |name| world.level(name).is_some())
    };
    load(engine, &assets)?;
    add_loader(engine, Loader { name: path.to_owned(), assets, load: Arc::new(load) });
    Ok(())
}

fn present_levels(engine: &Engine, is_wanted: impl Fn(&str) -> bool) -> Vec<String> {
    let present = engine.resource::<Levels>().ok().into_iter().flat_map(Levels::present);
    present.filter(|name| is_wanted(name)).map(str::to_owned).collect()
}

fn reload_present_levels(engine: &mut Engine, is_affected: impl Fn(&str) -> bool) -> Result<()> {
    let names = present_levels(engine, is_affected);
    names.iter().try_for_each(|name| Ok(engine.reload_level(name).map(drop)?))
}

/// Applies any patch to the present levels that come from files.
pub fn patch_levels(engine: &mut Engine) -> Result<()> {
    let Ok(FileLevels(files)) = engine.resource() else { return Ok(()) };
    let names = present_levels(engine, |name| files.contains(name));
    names.iter().try_for_each(|name| Ok(engine.patch_level(name).map(drop)?))
}

fn note_file_levels<'a>(engine: &mut Engine, names: impl IntoIterator<Item = &'a str>) {
    let mut levels = engine.resource::<FileLevels>().cloned().unwrap_or_default();
    levels.0.extend(names.into_iter().map(str::to_owned));
    engine.insert_setting(levels);
}

fn watch_level(engine: &mut Engine, assets: Assets, name: &str, path: &str) {
    note_file_levels(engine, [name]);
    let name = name.to_owned();
    let load = move |engine: &mut Engine, _: &Assets| Ok(engine.reload_level(&name).map(drop)?);
    add_loader(engine, Loader { name: path.to_owned(), assets, load: Arc::new(load) });
}

fn add_loader(engine: &mut Engine, loader: Loader) {
    let mut loaders = engine.resource::<Loaders>().cloned().unwrap_or_default();
    loaders.0.push(loader);
    engine.insert_setting(loaders);
}

fn warn(engine: &mut Engine, warnings: &[String]) {
    if !warnings.is_empty() {
        let mut all = take_warnings(engine);
        all.extend_from_slice(warnings);
        engine.insert_setting(Warnings(all));
    }
}

/// Returns the loaders' warnings since the last call.
pub fn take_warnings(engine: &mut Engine) -> Vec<String> {
    let Warnings(all) = engine.resource::<Warnings>().cloned().unwrap_or_default();
    if !all.is_empty() {
        engine.insert_setting(Warnings::default());
    }
    all
}

/// Loads what has changed again, and returns a message or an error for each.
pub fn reload_changed(engine: &mut Engine) -> Vec<Result<String>> {
    let loaders = engine.resource::<Loaders>().map_or(&[][..], |loaders| &loaders.0);
    let changed: Vec<_> =
        loaders.iter().filter(|loader| loader.assets.has_changed()).cloned().collect();
    let reload = |Loader { name, assets, load }| {
        load(engine, &assets).with_context(|| format!("can't reload {name}"))?;
        Ok(format!("reloaded {name}"))
    };
    changed.into_iter().map(reload).collect()
}

#[cfg(test)]
mod tests {
    use std::fs;

    use crate::assets::*;

    #[test]
    fn a_changed_project_moves_and_renames_its_present_level() {
        let folder = tempfile::tempdir().unwrap();
        let write = |name: &str, x: i32| {
            let field = format!(r#"{{"__identifier": "x", "__type": "Int", "__value": {x}}}"#);
            let level = format!(
                r#"{{"identifier": "{name}", "iid": "1", "worldX": {x}, "worldY": 0, "pxWid": 8, "pxHei": 8,
                "layerInstances": [], "fieldInstances": [{field}]}}"#
            );
            let defs = r#"{"layers": [], "entities": [], "tilesets": []}"#;
            let project =
                format!(r#"{{"jsonVersion": "1.5.3", "defs": {defs}, "levels": [{level}]}}"#);
            fs::write(folder.path().join("game.ldtk"), project).unwrap();
        };
        write("Cave", 0);
        let (mut engine, assets) = (Engine::new(), Assets::folder(folder.path()));
        let error = engine.add_level(&assets, "cave", "game.ldtk").unwrap_err();
        assert!(error.to_string().contains("add_ldtk"));
        engine.add_ldtk(&assets, "game.ldtk", &ImportOptions::new()).unwrap();
        engine.change_level("Cave", &SceneOptions::new()).unwrap();
        write("Grotto", 64);
        assert_eq!(reload_changed(&mut engine).remove(0).unwrap(), "reloaded game.ldtk");
        assert_eq!(engine.resource::<Levels>().unwrap().current(), Some("Grotto"));
        assert_eq!(engine.resource::<WorldMap>().unwrap().levels()[0].area.min.x, 64.0);
        let fields = &engine.single::<&venus_2d::Properties>().unwrap().0;
        assert_eq!(fields["x"], venus_2d::Property::Int(64));
    }

    #[test]
    fn a_changed_font_is_loaded_again() {
        let folder = tempfile::tempdir().unwrap();
        let write = |size: u8| {
            let glyph = "char id=65 x=0 y=0 width=1 height=1 xoffset=0 yoffset=0 xadvance=2";
            let text = format!("common lineHeight={size} base=1\npage id=0 file=a.png\n{glyph}");
            fs::write(folder.path().join("a.fnt"), text).unwrap();
        };
        write(8);
        let mut engine = Engine::new();
        engine.add_font(&Assets::folder(folder.path()), "sign", "a.fnt").unwrap();
        engine.add_plugin(venus_2d::Texts::new()).unwrap();
        let size =
            |engine: &Engine| engine.resource::<Fonts>().unwrap().get("sign").unwrap().size();
        assert_eq!(size(&engine), 8.0);
        write(16);
        reload_changed(&mut engine).remove(0).unwrap();
        assert_eq!(size(&engine), 16.0);
    }

    #[test]
    fn changed_files_reach_the_running_game_and_a_broken_one_changes_nothing() {
        let folder = tempfile::tempdir().unwrap();
        let mut padding = String::new();
        // Each version is longer, since two writes may have the same time.
        let mut write = |name, text: &str| {
            padding.push(' ');
            fs::write(folder.path().join(name), format!("{text:300}{padding}")).unwrap();
        };
        let prefabs = r#"{"prefabs": {"rock": {"components": {"2d:transform": {"scale": 2}}}}}"#;
        let level = r#"{"entities": [{"id": "a", "prefab": "rock", "components": {"2d:camera": {"zoom": 4}}}]}"#;
        let sheet = r#"{"frames": [{"frame": {"x": 0, "y": 0, "w": 6, "h": 1}, "duration": 100,
            "spriteSourceSize": {"x": 0, "y": 0, "w": 6, "h": 1}, "sourceSize": {"w": 6, "h": 1}}],
            "meta": {"image": "a.png"}}"#;
        for (name, text) in [("prefabs", prefabs), ("level", level), ("sheet", sheet)] {
            write(name, text);
        }
        let (mut engine, assets) = (Engine::new(), Assets::folder(folder.path()));
        engine.add_plugin(Sprites::default()).unwrap();
        engine.add_sheet(&assets, "art", "sheet").unwrap();
        engine.add_prefabs(&assets, "prefabs").unwrap();
        engine.add_level(&assets, "cave", "level").unwrap();
        engine.change_level("cave", &SceneOptions::new()).unwrap();
        let rock = engine.find("a").unwrap();
        engine.get_mut::<Transform>(rock).unwrap().rotation = 1.0;

        let mut after = |name, text: String| {
            write(name, &text);
            let outcomes: Vec<_> = reload_changed(&mut engine).iter().map(Result::is_ok).collect();
            let (transform, camera) = engine.query_one::<(&Transform, &Camera)>(rock).unwrap();
            assert_eq!(transform.rotation, 1.0);
            let frame = engine.resource::<Sheets>().unwrap().get("art").unwrap().frames()[0];
            (outcomes, [transform.scale, camera.zoom, frame.size.x])
        };
        for name in ["prefabs", "level", "sheet"] {
            assert_eq!(after(name, "{".into()), (vec![false], [2.0, 4.0, 6.0]));
        }
        assert_eq!(after("level", level.replace('4', "5")), (vec![true], [2.0, 5.0, 6.0]));
        assert_eq!(after("prefabs", prefabs.replace(": 2", ": 3")), (vec![true], [3.0, 5.0, 6.0]));
        assert_eq!(after("sheet", sheet.replace('6', "7")), (vec![true], [3.0, 5.0, 7.0]));
    }
}
