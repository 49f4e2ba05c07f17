//! Lays out and draws the dialogue box.

use venus_2d::TextStyle;
use venus_2d::prelude::*;

use super::state::{self, Place};
use crate::theme::{Theme, draw_arrow};

/// The box is at most this many line heights wide, so that its lines stay easy to read.
const MAX_WIDTH: f32 = 24.0;

/// The setting that the drawer and the pointer both lay the box out by.
#[derive(Clone, Debug, Default, Component)]
#[component(transient)]
pub struct Look {
    pub theme: Theme,
    pub is_at_bottom: bool,
    /// Where the pointer was in the last frame.
    pub pointer: Option<Vec2>,
}

struct Layout {
    panel: Rect,
    /// The speaker's name is above this, and then the text begins.
    text_at: Vec2,
    style: TextStyle,
    choices: Vec<Rect>,
}

impl Layout {
    fn new(Look { theme, is_at_bottom, .. }: &Look, place: &Place, view: Vec2) -> Self {
        let (line, margin) = (theme.line_height(), 2.0 * theme.spacing);
        let width = (view.x - 2.0 * margin).min(MAX_WIDTH * line) - 2.0 * theme.padding;
        let style = theme.text.clone().with_align(Vec2::ZERO).with_markup(true).with_wrap(width);
        let name = if place.line.speaker.is_empty() { 0.0 } else { line };
        let mut height = name + style.measure(&place.line.text).y.ceil();
        let mut choices = Vec::new();
        for choice in place.line.choices.iter().filter(|_| place.is_typed()) {
            let text = style.clone().with_wrap(width - line).measure(&choice.text).y.ceil();
            choices.push(Rect::new(0.0, height + theme.spacing, width, text + 2.0 * theme.spacing));
            height += text + 3.0 * theme.spacing;
        }
        let size = vec2(width, height) + 2.0 * theme.padding;
        let min = vec2(
            (view.x - size.x) / 2.0,
            if *is_at_bottom { view.y - margin - size.y } else { margin },
        )
        .round();
        let corner = min + theme.padding;
        let choices = choices.iter().map(|area| area.translated(corner)).collect();
        Self {
            panel: Rect { min, max: min + size },
            text_at: corner + vec2(0.0, name),
            style,
            choices,
        }
    }
}

pub fn choice_at(engine: &Engine, view: Vec2, at: Vec2) -> Option<usize> {
    let layout = Layout::new(engine.resource().ok()?, &state::current(engine)?, view);
    layout.choices.iter().position(|area| area.contains(at))
}

pub struct DialogueDrawer;

impl Drawer for DialogueDrawer {
    type Canvas = DrawList;

    fn end(&mut self, _: &Entities, frame: &Frame, list: &mut DrawList) -> Result<()> {
        let Some(place) = state::current(frame) else { return Ok(()) };
        for name in &place.missing {
            list.warn(format!(
                "a dialogue has no value for {{{name}}}: give it one with `StartDialogue::with`"
            ));
        }
        let look @ Look { theme, .. } = frame.resource()?;
        let Layout { panel, text_at, mut style, choices } =
            Layout::new(look, &place, list.view().size);
        // This is above the HUD, and below fades.
        let (depth, line) = (Depth::HUD.with_y(-1.0), theme.line_height());
        theme.panel.draw(list, depth, panel);
        style.clone().with_color(theme.accent).draw(
            list,
            depth,
            panel.min + theme.padding,
            &place.line.speaker,
        );
        for (index, (area, choice)) in choices.iter().zip(&place.line.choices).enumerate() {
            let is_selected = index == place.selected();
            let (background, color) = if is_selected {
                (&theme.focus, theme.accent)
            } else {
                (&theme.button, style.color)
            };
            background.draw(list, depth, *area);
            let style = style.clone().with_color(color).with_wrap(area.size().x - line);
            style.draw(
                list,
                depth,
                area.min + vec2((line / 2.0).round(), theme.spacing),
                &choice.text,
            );
        }
        style.visible_characters = Some(place.typed() as usize);
        style.draw(list, depth, text_at, &place.line.text);
        if place.is_typed() && choices.is_empty() {
            let bob = (frame.ticks() / 20 % 2) as f32;
            draw_arrow(
                list,
                depth,
                theme,
                panel.max - vec2(1.5 * theme.padding, theme.padding - bob),
                1.0,
            );
        }
        Ok(())
    }
}
