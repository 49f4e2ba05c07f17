//! Makes the entity spec of each entity instance.

use glam::{Vec2, vec2};

use super::fields::Fields;
use super::model::{Entity, EntityDef, Layer};
use super::picture;
use super::project::Project;
use crate::geometry::Rect;
use crate::import::{EntitySpec, ObjectSpec, Region, Style, Value, Warnings};
use crate::tiles::TileMap;
use crate::transform::Transform;

/// One layer of entities.
pub struct Entities<'p> {
    pub project: &'p Project,
    pub fields: &'p Fields<'p>,
    pub place: &'p str,
    pub style: Style,
    pub scale: f32,
}

impl Entities<'_> {
    /// `position` is where the level lies in the world.
    pub fn specs(&self, layer: &Layer, position: Vec2, warnings: &mut Warnings) -> Vec<EntitySpec> {
        let grid = Transform::from(position + self.style.offset)
            .with_scale(f32::from(layer.grid_size) * self.scale);
        let mut specs: Vec<_> =
            layer.entity_instances.iter().map(|entity| self.spec(entity, grid, warnings)).collect();
        let objects = specs.iter_mut().filter_map(|spec| spec.object.as_mut());
        ObjectSpec::rank(&mut Vec::from_iter(objects.filter(|object| object.tile.is_some())));
        specs
    }

    fn spec(&self, entity: &Entity, grid: Transform, warnings: &mut Warnings) -> EntitySpec {
        let (definitions, unknown) = (&self.project.definitions.entities, EntityDef::default());
        let definition = definitions.iter().find(|it| it.uid == entity.def_uid).unwrap_or(&unknown);
        let place = format!("{}: entity {:?} at {}", self.place, entity.identifier, entity.px);
        let mut spec = EntitySpec::new(place, self.fields.name(entity).unwrap_or_default());
        spec.key.clone_from(&entity.iid);
        spec.properties =
            self.fields.values(&entity.field_instances, grid, &spec.description, warnings);
        if !definition.tags.is_empty() {
            let tags = definition.tags.iter().map(|tag| Value::text(tag));
            spec.facts.insert("tags".into(), Value::List(tags.collect()));
        }
        let solid =
            ["solid", "Solid"].iter().find_map(|&name| spec.properties.get(name)?.as_flag());
        let outer = self.style.named(&[&entity.identifier], &self.project.options);
        let style = Style { solid: solid.or(outer.solid), ..outer };

        let size = vec2(entity.width as f32, entity.height as f32);
        let center = entity.px + size * (0.5 - entity.pivot);
        spec.place(Transform::from(center * self.scale).with_scale(self.scale), &style);
        spec.add("2d:region", &Region::Box(size));
        spec.object = Some(ObjectSpec {
            region: Some(Region::Box(size)),
            // The size of one that can't be resized is only that of its marker in the editor.
            has_own_shape: definition.resizable_x || definition.resizable_y,
            tile: self.picture(entity, definition, size, warnings),
            ..ObjectSpec::new(&entity.identifier, style)
        });
        spec
    }

    fn picture(
        &self,
        entity: &Entity,
        definition: &EntityDef,
        size: Vec2,
        warnings: &mut Warnings,
    ) -> Option<TileMap> {
        let area = Rect::around(Vec2::ZERO, size);
        let map = self.project.picture(entity.tile.as_ref()?);
        let map = map.and_then(|picture| picture::fit(picture, area, entity.pivot, definition));
        let place = || format!("{}: entity {:?}", self.place, entity.identifier);
        let warn = |error: venus_ecs::anyhow::Error| {
            warnings.add(&place(), error.context("its tile is left out"));
        };
        let mut map = map.map_err(warn).ok()?;
        let tint = self.style.tint.faded(definition.tile_opacity.unwrap_or(1.0));
        Style { tint, solid: None, ..self.style }.apply_to(&mut map);
        Some(map)
    }
}
