//! The look and sound of menus and dialogue.

use venus_2d::prelude::*;
use venus_2d::{PlaySound, TextStyle};

use crate::panel::Panel;
use crate::setters::setters;

/// The look and sound of menus and dialogue. Its lengths are in the draw list's pixels, and the default
/// suits a view of about 320 by 180.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Theme {
    /// The style of all text but headings. Each widget sets its own alignment and wrapping.
    pub text: TextStyle,
    /// The style of headings.
    pub heading: TextStyle,
    /// The colour of the focused widget's text, of a slider's bar and of a speaker's name.
    pub accent: Color,
    /// The colour of details, and of what is off or disabled.
    pub muted: Color,
    /// The colour that dims the game behind a menu.
    pub backdrop: Color,
    /// The background of a menu and of the dialogue box.
    pub panel: Panel,
    /// The background of a widget.
    pub button: Panel,
    /// The background of the focused widget.
    pub focus: Panel,
    /// The space between a panel's edge and its contents.
    pub padding: f32,
    /// The space between two widgets, and above and below the text in one.
    pub spacing: f32,
    /// The least width of a menu's contents.
    pub min_width: f32,
    /// The [sound](venus_2d::PlaySound::name) for a move of the focus. An empty name is silence.
    pub focus_sound: String,
    /// The sound for a press.
    pub press_sound: String,
    /// The sound for a dialogue's typing.
    pub typing_sound: String,
}

setters!(Theme:
    with_text(text: TextStyle),
    with_heading(heading: TextStyle),
    with_accent(accent: Color),
    with_muted(muted: Color),
    with_backdrop(backdrop: Color),
    with_panel(panel: Panel),
    with_button(button: Panel),
    with_focus(focus: Panel),
    with_padding(padding: f32),
    with_spacing(spacing: f32),
    with_min_width(min_width: f32),
    with_focus_sound(focus_sound: &str),
    with_press_sound(press_sound: &str),
    with_typing_sound(typing_sound: &str),
);

impl Default for Theme {
    fn default() -> Self {
        let (accent, button) = (Color::rgb(255, 214, 102), Color::rgb(52, 54, 90));
        Self {
            text: TextStyle::default(),
            heading: TextStyle::default().with_color(accent).with_outline(1.0),
            accent,
            muted: Color::rgb(160, 164, 200),
            backdrop: Color([8, 6, 20, 120]),
            panel: Panel::flat(Color([26, 26, 48, 240]), Color::rgb(120, 124, 170)),
            button: Panel::flat(button, button),
            focus: Panel::flat(Color::rgb(72, 70, 116), accent),
            padding: 8.0,
            spacing: 2.0,
            min_width: 104.0,
            focus_sound: String::new(),
            press_sound: String::new(),
            typing_sound: String::new(),
        }
    }
}

impl Theme {
    /// Returns the theme with its font sizes and lengths multiplied, for a larger view.
    #[must_use]
    pub fn scaled(mut self, factor: f32) -> Self {
        for style in [&mut self.text, &mut self.heading] {
            style.font_size = Some(style.font_size() * factor);
            style.outline *= factor;
        }
        for length in [&mut self.padding, &mut self.spacing, &mut self.min_width] {
            *length *= factor;
        }
        for panel in [&mut self.panel, &mut self.button, &mut self.focus] {
            *panel = panel.clone().scaled(factor);
        }
        self
    }

    pub(crate) fn line_height(&self) -> f32 {
        self.text.measure("").y.ceil()
    }

    /// Returns the size of a pixel in a widget's ornaments, which grows with the text.
    pub(crate) fn unit(&self) -> f32 {
        (self.line_height() / 12.0).round().max(1.0)
    }

    pub(crate) fn row_height(&self) -> f32 {
        self.line_height() + 2.0 * self.spacing
    }

    /// Returns the text style in a colour, to be drawn at this part of its width and at its middle.
    pub(crate) fn aligned(&self, x: f32, color: Color) -> TextStyle {
        self.text.clone().with_align(vec2(x, 0.5)).with_color(color)
    }
}

/// Returns the event for one of a theme's sounds. An empty name is silence.
pub fn sound(name: &str) -> Option<PlaySound> {
    (!name.is_empty()).then(|| PlaySound::new(name))
}

/// Draws a triangle that points up for a `sign` of -1, and down for 1. A font might have none.
pub fn draw_arrow(list: &mut DrawList, depth: Depth, theme: &Theme, at: Vec2, sign: f32) {
    let unit = theme.unit();
    for step in [-1.0, 0.0, 1.0] {
        let (width, corner) = (3.0 - 2.0 * step, vec2(step - 1.0, sign * step));
        let min = at.round() + corner * unit;
        list.fill(depth, Rect { min, max: min + vec2(width, 1.0) * unit }, theme.accent);
    }
}
