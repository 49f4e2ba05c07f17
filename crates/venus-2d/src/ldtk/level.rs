//! Iterates over a level's layers, and makes the entity specs of each.

use glam::{Vec2, vec2};
use venus_ecs::prelude::*;
use venus_ecs::serde_json;

use super::entities::Entities;
use super::fields::Fields;
use super::model::{Layer, LayerDef, Level};
use super::project::{PlacedLevel, Project};
use super::{int_grid, picture, tile_layer};
use crate::drawing::Picture;
use crate::geometry::Rect;
use crate::import::{EntitySpec, Import, MAX_CELLS, Style, Warnings, read_text};
use crate::tiles::TileMap;
use crate::transform::Transform;

pub fn import(project: &Project, placed: &PlacedLevel) -> Result<Import> {
    let file = placed.level.external_rel_path.as_deref().map(|file| project.resolve(file));
    let file = file.filter(|_| placed.level.layer_instances.is_none());
    let read = |file: &str| -> Result<Level> {
        serde_json::from_str(&read_text(&project.assets, file)?).context(file.to_owned())
    };
    let own = file.as_deref().map(read).transpose()?;
    let level = own.as_ref().unwrap_or(&placed.level);
    let path = file.unwrap_or_else(|| format!("{}: level {:?}", project.path, placed.name));
    let mut builder = Builder {
        fields: Fields::new(project, level),
        project,
        area: placed.area,
        specs: Vec::new(),
        warnings: Warnings::default(),
    };
    builder.add_level(level).with_context(|| path.clone())?;
    let Builder { specs, warnings, .. } = builder;
    Ok(Import { path, options: project.options.clone(), converts_case: true, specs, warnings })
}

struct Builder<'p> {
    project: &'p Project,
    fields: Fields<'p>,
    area: Rect,
    specs: Vec<EntitySpec>,
    warnings: Warnings,
}

impl Builder<'_> {
    fn add_level(&mut self, level: &Level) -> Result<()> {
        let layers = level.layer_instances.as_deref().context("it has no \"layerInstances\"")?;
        let cells = layers.iter().map(|layer| u64::from(layer.columns) * u64::from(layer.rows));
        ensure!(cells.sum::<u64>() <= MAX_CELLS, "it has more than {MAX_CELLS} cells: split it");
        for name in self.project.unknown_names() {
            let problem =
                format!("no layer, entity, IntGrid value, group or tile tag is named {name:?}");
            self.warnings.add("the options", problem);
        }
        // As with Tiled, the rearmost layer of entities has the z that sprites have by default.
        let behind = layers.iter().rev().take_while(|layer| layer.kind != "Entities").count();
        self.add_own_entities(level, -(behind as f32) - 1.0);
        for (index, layer) in layers.iter().rev().enumerate() {
            let place = format!("layer {:?}", layer.identifier);
            self.add_layer(layer, index as f32 - behind as f32, &place).context(place)?;
        }
        Ok(())
    }

    /// Adds an entity for the level's fields, and one for its background image.
    fn add_own_entities(&mut self, level: &Level, z: f32) {
        let mut own = EntitySpec::new("the level".into(), "level");
        let (place, unit) = (&own.description, Transform::default());
        own.properties =
            self.fields.values(&level.field_instances, unit, place, &mut self.warnings);
        if !own.properties.is_empty() {
            own.key = Some("level".into());
            own.add("2d:transform", &unit);
            self.specs.push(own);
        }
        let mut spec = EntitySpec::new("the background".into(), "background");
        match self.background(level) {
            Ok(Some(map)) => {
                spec.key = Some("background".into());
                spec.add("2d:transform", &unit);
                spec.add("2d:tile-map", &map.with_z(z));
                self.specs.push(spec);
            }
            Ok(None) => {}
            Err(error) => self.warnings.add(&spec.description, error.context("it is left out")),
        }
    }

    fn background(&self, level: &Level) -> Result<Option<TileMap>> {
        let Some(path) = &level.bg_rel_path else { return Ok(None) };
        let place = level.bg_place.as_ref().with_context(|| {
            format!("LDtk couldn't find {path}: pick the image again, and save the project")
        })?;
        let [x, y, width, height] = place.crop_rect;
        let picture = Picture::new(&self.project.resolve(path), Rect::new(x, y, width, height));
        if level.bg_pos.as_deref() == Some("Repeat") {
            let area = Rect { min: Vec2::ZERO, max: self.area.size() };
            let pivot = vec2(level.bg_pivot_x, level.bg_pivot_y);
            return picture::repeated(&picture, area, pivot).map(Some);
        }
        let (min, size) = (place.top_left_px, picture.source.size() * place.scale);
        picture::stretched(picture, Rect { min, max: min + size }).map(Some)
    }

    fn add_layer(&mut self, layer: &Layer, z: f32, place: &str) -> Result<()> {
        ensure!(layer.grid_size > 0, "it has a grid size of 0, which must be positive");
        let (project, unknown) = (self.project, LayerDef::default());
        let definition = project.definitions.layers.iter().find(|it| it.uid == layer.layer_def_uid);
        let definition = definition.unwrap_or(&unknown);
        let (mut style, scale) = self.style(layer, definition, z);
        match &*layer.kind {
            "Entities" => {
                let entities = Entities { project, fields: &self.fields, place, style, scale };
                self.specs.extend(entities.specs(layer, self.area.min, &mut self.warnings));
                return Ok(());
            }
            "IntGrid" | "Tiles" | "AutoLayer" => {}
            other => {
                self.warnings.add(place, format!("it is left out: the type {other:?} is unknown"));
                return Ok(());
            }
        }
        let stack = match layer.tileset.map(|uid| project.tileset(uid)) {
            Some(Ok((tileset, image))) => {
                let warn = |problem| self.warnings.add(place, problem);
                tile_layer::convert(project, layer, definition, tileset, &image, warn)?
            }
            Some(Err(error)) => {
                if layer.grid_tiles.len() + layer.auto_layer_tiles.len() > 0 {
                    self.warnings.add(place, error.context("its tiles are left out"));
                }
                Vec::new()
            }
            None => Vec::new(),
        };
        let (mut name, mut key) = (layer.identifier.clone(), layer.iid.clone());
        if layer.kind == "IntGrid" {
            // The values collide, and are drawn unless rules cover them with tiles.
            let mut values = int_grid::convert(project, layer, definition)?;
            style.apply_to(&mut values);
            values.visible &= stack.is_empty();
            self.add_map(place, &name, key.clone(), &values, &style, scale);
            (name, key, style.solid) = (name + " tiles", key.map(|key| key + " tiles"), None);
        }
        let count = stack.len() as f32;
        for (index, mut map) in stack.into_iter().enumerate() {
            style.apply_to(&mut map);
            map.z += index as f32 / count / 2.0;
            let suffix = if index == 0 { String::new() } else { format!(" {}", index + 1) };
            let key = key.clone().map(|key| key + &suffix);
            self.add_map(place, &(name.clone() + &suffix), key, &map, &style, scale);
        }
        Ok(())
    }

    /// Also returns the scale of the layer's contents.
    fn style(&self, layer: &Layer, definition: &LayerDef, z: f32) -> (Style, f32) {
        let parallax = 1.0 - vec2(definition.parallax_factor_x, definition.parallax_factor_y);
        let (scale, origin) = if definition.parallax_scaling {
            (parallax.x.max(0.01), self.area.min)
        } else {
            (1.0, self.area.center())
        };
        let plain = Style::new(origin).named(&[&layer.identifier], &self.project.options);
        let style = Style {
            z,
            offset: vec2(layer.offset_x, layer.offset_y) * scale,
            tint: plain.tint.faded(layer.opacity),
            visible: layer.visible != Some(false),
            parallax,
            ..plain
        };
        (style, scale)
    }

    fn add_map(
        &mut self,
        place: &str,
        name: &str,
        key: Option<String>,
        map: &TileMap,
        style: &Style,
        scale: f32,
    ) {
        let mut spec = EntitySpec { key, ..EntitySpec::new(place.to_owned(), name) };
        spec.add("2d:tile-map", map);
        spec.place(Transform::default().with_scale(scale), style);
        self.specs.push(spec);
    }
}
