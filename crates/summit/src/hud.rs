//! What is drawn besides sprites and tiles.

use venus_kit::prelude::*;

use crate::hero::{self, GEMS};
use crate::story;

const INK: Color = Color::rgb(27, 20, 40);
const ABOVE_SPRITES: Depth = Depth::new(0, 20.0);

pub struct Hud;

impl Drawer for Hud {
    type Canvas = DrawList;

    fn end(&mut self, entities: &Entities, frame: &Frame, list: &mut DrawList) -> Result<()> {
        draw_chains(entities, list);
        let Some((id, hero, _)) = hero::find(entities) else { return Ok(()) };
        let (things, seconds) =
            (frame.resource::<Sheets>()?.get("things"), frame.ticks() as f32 / 60.0);
        let icon = |list: &mut DrawList, depth, clip, at| {
            if let Some(picture) =
                things.and_then(|sheet| sheet.picture(sheet.clip(clip)?.frame_at(seconds)))
            {
                list.picture(depth, Rect::around(at, picture.size()), picture, Color::WHITE);
            }
        };
        if story::within_reach(entities, frame).is_some() {
            let above =
                list.view().to_screen(list.transform(entities, id).position - vec2(0.0, 21.0));
            icon(list, ABOVE_SPRITES, "prompt", above);
        }
        if !Dialogue::is_open(frame) {
            let (style, gems) = (
                TextStyle::default().with_outline(1.0).with_outline_color(INK),
                format!("{}/{GEMS}", hero.gems),
            );
            icon(list, Depth::HUD, "gem", vec2(12.0, 12.0));
            style.draw(list, Depth::HUD, vec2(21.0, 5.0), &gems);
            if hero.has_key {
                icon(list, Depth::HUD, "key", vec2(34.0 + style.measure(&gems).x, 12.0));
            }
        }
        Ok(())
    }
}

/// Draws a chain along each rope.
fn draw_chains(entities: &Entities, list: &mut DrawList) {
    for (id, joint) in entities.query::<(EntityId, &Joint)>() {
        let Some(hook) = joint.other else { continue };
        let [from, to] =
            [id, hook].map(|end| list.view().to_screen(list.transform(entities, end).position));
        for link in 0..40u8 {
            let (size, color) = if link % 2 == 0 {
                (3.0, Color::rgb(122, 120, 148))
            } else {
                (2.0, Color::rgb(78, 74, 104))
            };
            list.fill(
                Depth::new(0, 0.5),
                Rect::around(from.lerp(to, f32::from(link) / 40.0), Vec2::splat(size)),
                color,
            );
        }
    }
}
