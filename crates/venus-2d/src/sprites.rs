//! Animated sprites.
//!
//! A [`Sheet`] cuts an image into frames and names its animation [`Clip`]s. A [`Sprite`] refers to
//! sheets and clips only by name, and stores how far each has played. The `"animation"` subsystem
//! advances that time in every tick, and the `"sprites"` drawer turns it into quads.
//!
//! Sprites are saved and sheets are not, so an old save uses new art. A missing sheet or clip is
//! never an error: it is drawn as a placeholder, with a warning.

#[cfg(feature = "aseprite")]
mod ase;
mod atlas;
mod clip;
mod export;
mod frame_name;
mod json;
mod load;
mod sheet;
mod slice;
mod sprite;
mod tag;

pub use clip::{Clip, Direction};
use glam::{Affine2, Vec2, vec2};
pub use sheet::{Sheet, SheetFrame, Sheets};
pub use slice::Slice;
pub use sprite::{Part, Sprite};
use venus_ecs::prelude::*;

use crate::drawing::{Depth, DrawList, Parallax, Quad};
use crate::geometry::Rect;

/// The event for a clip that has reached its end. It is emitted once for a clip that stops, and in
/// every tick in which a looping clip starts again.
#[doc(alias = "AnimationFinished")]
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ClipEnded {
    /// The entity that has the sprite.
    pub entity: EntityId,
    /// The index of the part in [`Sprite::parts`].
    pub part: usize,
    /// The clip's name.
    pub clip: String,
}

/// The plugin that animates and draws every [`Sprite`]. It adds the subsystem `"animation"` and the
/// drawer `"sprites"`.
///
/// ```
/// # use venus_2d::prelude::*;
/// let sheet = Sheet::grid("hero.png", vec2(16.0, 16.0), 4, 1)?.with_clip("walk", Clip::new(0..4, 0.1))?;
/// let mut sheets = Sheets::new();
/// sheets.insert("hero", sheet);
///
/// let mut engine = Engine::new();
/// engine.add_plugin(Sprites::new(sheets))?;
/// engine.spawn((Transform::at(8.0, 8.0), Sprite::new("hero", "walk").with_flip_x(true)));
/// # venus_ecs::anyhow::Ok(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Sprites(Sheets);

impl Sprites {
    /// Creates the plugin. `sheets` becomes a resource, to which you can add more sheets later.
    pub fn new(sheets: Sheets) -> Self {
        Self(sheets)
    }
}

impl Plugin for Sprites {
    fn build(self, engine: &mut Engine) -> Result<()> {
        engine.insert_resource(self.0);
        engine.add_subsystem(Animation)?;
        Ok(engine.add_drawer(SpriteDrawer)?)
    }
}

struct Animation;

impl Subsystem for Animation {
    fn name(&self) -> String {
        "animation".into()
    }

    fn requirements(&self) -> Requirements {
        Requirements::group::<Sprite>()
    }

    fn step(&mut self, group: &mut Group, tick: &mut Tick) -> Result<()> {
        let (sheets, queue) = tick.split::<&Sheets>()?;
        for (entity, sprite) in group.query_mut::<(EntityId, &mut Sprite)>() {
            for (index, part) in sprite.parts.iter_mut().enumerate() {
                // The drawer reports a missing sheet or clip.
                let Ok((_, clip)) = sheets.find(&part.sheet, &part.clip) else { continue };
                if clip.advance(part, queue.dt()) {
                    queue.emit(ClipEnded { entity, part: index, clip: part.clip.to_string() });
                }
            }
        }
        Ok(())
    }
}

struct SpriteDrawer;

impl Drawer for SpriteDrawer {
    type Canvas = DrawList;

    fn name(&self) -> String {
        "sprites".into()
    }

    fn requirements(&self) -> Requirements {
        Requirements::group::<Sprite>()
    }

    fn begin(&mut self, entities: &Entities, _: &Frame, list: &mut DrawList) -> Result<()> {
        list.aim(entities);
        Ok(())
    }

    fn draw(&mut self, group: &Group, frame: &Frame, list: &mut DrawList) -> Result<()> {
        let sheets = frame.resource::<Sheets>()?;
        for (entity, sprite, parallax) in
            group.query::<(EntityId, &Sprite, Option<&Parallax>)>().filter(|item| item.1.visible)
        {
            let place = list.transform(group, entity);
            let y = if sprite.y_sort { place.position.y } else { f32::NEG_INFINITY };
            let depth = Depth { layer: group.layer(), z: sprite.z, y, entity };
            let sign = |is_flipped| if is_flipped { -1.0 } else { 1.0 };
            let stretch = sprite.stretch * vec2(sign(sprite.flip_x), sign(sprite.flip_y));
            let place = list.view().project(&place, parallax) * Affine2::from_scale(stretch);
            for part in &sprite.parts {
                match sheets.find(&part.sheet, &part.clip) {
                    Ok((sheet, clip)) => {
                        let (frame, picture) = sheet.frame_and_picture(clip.frame_of(part));
                        let own_pivot = frame.pivot.filter(|_| sprite.anchor == Vec2::splat(0.5));
                        let anchor = own_pivot.unwrap_or(sprite.anchor);
                        let min = part.offset + frame.offset - frame.size * anchor;
                        let place =
                            place * Rect { min, max: min + picture.size() }.unit_square_transform();
                        let color = sprite.tint * part.tint;
                        list.push(Quad { depth, place, picture: Some(picture), color });
                    }
                    Err(missing) => {
                        let place = place
                            * Rect::around(part.offset, Vec2::splat(16.0)).unit_square_transform();
                        list.placeholder(depth, place, missing.to_string());
                    }
                }
            }
        }
        Ok(())
    }
}
