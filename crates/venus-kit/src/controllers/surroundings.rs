//! Finds the ladders and the one-way platforms around a character.

use serde::{Deserialize, Serialize};
use venus_2d::prelude::*;

/// Makes its entity's [`Collider`], which should be a sensor, a ladder for a
/// [`Platformer`](crate::Platformer). Tiles of the class `"ladder"` need no such entity.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, Component)]
#[component(save = "kit:ladder")]
#[non_exhaustive]
pub struct Ladder {}

/// A probe goes this far into what is above or below the soles.
const REACH: f32 = 1.0;

pub struct Surroundings<'a, 'w> {
    group: &'a Group<'w>,
    /// The character's own collider, in world space.
    pub area: Rect,
}

impl<'a, 'w> Surroundings<'a, 'w> {
    pub fn of(group: &'a Group<'w>, id: EntityId) -> Self {
        Self { group, area: area_of(group, id) }
    }

    /// Returns the x of the middle of a ladder that the character's lower half is on.
    pub fn ladder(&self) -> Option<f32> {
        self.ladder_at(self.area.center().y)
            .or_else(|| self.ladder_at(self.area.max.y - REACH / 4.0))
    }

    pub fn ladder_below(&self) -> Option<f32> {
        self.ladder_at(self.area.max.y + 2.0 * REACH)
    }

    fn ladder_at(&self, y: f32) -> Option<f32> {
        let (entities, layer) = (self.group.entities(), self.group.layer());
        let point = vec2(self.area.center().x, y);
        let tile =
            entities.query::<(EntityId, &TileMap)>().on_layer(layer).find_map(|(id, map)| {
                let place = Transform::in_world(entities, id);
                let cell = map.cell_at(place.unapply(point));
                let is_ladder = map.info(cell)?.class.eq_ignore_ascii_case("ladder");
                is_ladder.then(|| place.apply(map.cell_area(cell).center()).x)
            });
        let ladders = entities.query::<(EntityId, &Ladder)>().on_layer(layer);
        let mut areas = ladders.map(|(id, _)| area_of(self.group, id));
        tile.or_else(|| Some(areas.find(|area| area.contains(point))?.center().x))
    }

    /// Returns whether the character could fall through `ground`, which it stands on.
    pub fn can_drop_through(&self, ground: EntityId) -> bool {
        let Some(map) = self.group.get::<TileMap>(ground) else {
            return self.group.get::<Collider>(ground).is_some_and(|collider| collider.one_way);
        };
        let (place, Rect { min, max }) = (Transform::in_world(self.group, ground), self.area);
        let soles = [min.x + REACH / 4.0, self.area.center().x, max.x - REACH / 4.0];
        let cells = soles.map(|x| map.cell_at(place.unapply(vec2(x, max.y + REACH))));
        cells.iter().any(|&cell| map.is_one_way(cell))
            && cells.iter().all(|&cell| map.is_one_way(cell) || !map.blocks(cell))
    }
}

fn area_of(group: &Group, id: EntityId) -> Rect {
    let collider = group.get::<Collider>(id);
    let local = collider.map_or(Rect::default(), |it| it.shape.bounds().translated(it.offset));
    let place = Transform::in_world(group, id);
    Rect::around(place.apply(local.center()), local.size() * place.scale)
}
