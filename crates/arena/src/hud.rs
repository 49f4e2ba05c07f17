//! The HUD, which shows the hearts, the remaining gems and the score.

use venus_app::prelude::*;

use crate::hero::{HEARTS, Hero};
use crate::level::Progress;
use crate::treasure::gems_left;

const INK: Color = Color::rgb(35, 28, 51);
const GOLD: Color = Color::rgb(255, 233, 138);

pub struct Hud;

impl Drawer for Hud {
    type Canvas = DrawList;

    fn end(&mut self, entities: &Entities, frame: &Frame, list: &mut DrawList) -> Result<()> {
        let mut heroes: Vec<_> = entities.query::<&Hero>().collect();
        if heroes.is_empty() {
            return Ok(());
        }
        heroes.sort_by_key(|hero| hero.player);
        let (things, width) = (frame.resource::<Sheets>()?.get("things"), list.view().size.x);
        let icon = |list: &mut DrawList, clip, at| {
            let picture = things.and_then(|sheet| sheet.picture(sheet.clip(clip)?.frame_at(0.0)));
            if let Some(picture) = picture {
                list.picture(
                    Depth::HUD,
                    Rect::around(at, Vec2::splat(32.0)),
                    picture,
                    Color::WHITE,
                );
            }
        };
        list.fill(Depth::HUD, Rect::new(0.0, 0.0, width, 13.0), INK.faded(0.7));
        for (hero, column) in heroes.iter().zip(0u8..4) {
            if heroes.len() > 1 {
                let underline = Rect::new(5.0 + 50.0 * f32::from(column), 12.0, 44.0, 1.0);
                list.fill(Depth::HUD, underline, Hero::tunic(hero.player).1);
            }
            for heart in 0..HEARTS {
                let x = 9.0 + 9.0 * f32::from(heart) + 50.0 * f32::from(column);
                icon(list, if heart < hero.hearts { "heart" } else { "lost-heart" }, vec2(x, 7.0));
            }
        }
        let gems = gems_left(entities);
        icon(list, "gem", vec2(width - 104.0, 7.0));
        let goal = if gems > 0 { format!("{gems} left") } else { "door open".to_owned() };
        list.text(Depth::HUD, vec2(width - 96.0, 4.0), 1.0, &goal, Color::WHITE);
        let score = format!("{:05}", frame.resource::<Progress>()?.score);
        list.text(
            Depth::HUD,
            vec2(width - 5.0 - DrawList::text_size(&score).x, 4.0),
            1.0,
            &score,
            GOLD,
        );
        Ok(())
    }
}
