//! How the game's picture fills the window.

use serde::{Deserialize, Serialize};
use venus_2d::prelude::*;

/// The depth of the app's own overlays, which is above a game's menus and fades.
pub const OVERLAY: Depth = {
    let mut depth = Depth::HUD;
    depth.y = f32::INFINITY;
    depth
};

/// How the picture is enlarged to fit the window. It always keeps its shape, between black bars.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Scaling {
    /// The picture is as large as fits. Pixels stay sharp, and only their edges are blended.
    #[default]
    Smooth,
    /// The picture is enlarged by a whole number, so that all its pixels are equally wide.
    #[doc(alias("integer", "pixel_perfect"))]
    WholePixels,
}

/// The setting that controls the window. Change it with `resource_mut`, and the window follows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, Component)]
#[component(transient)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct WindowSettings {
    /// Whether the game fills the screen. F11 toggles it.
    pub fullscreen: bool,
    /// How the picture is enlarged.
    pub scaling: Scaling,
    /// The most frames in a second, which is at least 10. Frames never outpace the display.
    #[doc(alias("fps", "max_fps"))]
    pub frame_cap: Option<u32>,
}

/// Where the picture is in the window, in the window's physical pixels.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Layout {
    pub area: Rect,
    view: Vec2,
}

impl Layout {
    pub fn new(view: Vec2, window: Vec2, scaling: Scaling) -> Self {
        let fit = (window / view).min_element();
        let scale = if scaling == Scaling::WholePixels && fit >= 1.0 { fit.floor() } else { fit };
        let size = (view * scale).round().min(window).max(Vec2::ONE);
        let min = ((window - size) / 2.0).floor().max(Vec2::ZERO);
        Self { area: Rect { min, max: min + size }, view }
    }

    pub fn scale(&self) -> Vec2 {
        self.area.size() / self.view
    }

    pub fn is_whole(&self) -> bool {
        self.scale().fract() == Vec2::ZERO
    }

    /// Converts a point from the window's pixels to the draw list's.
    pub fn to_view(self, point: Vec2) -> Vec2 {
        (point - self.area.min) / self.area.size() * self.view
    }
}

#[cfg(test)]
mod tests {
    use crate::layout::*;

    #[test]
    fn the_picture_is_centred_on_whole_pixels_and_always_fits() {
        let fit = |width, height, scaling| {
            let layout = Layout::new(vec2(320.0, 180.0), vec2(width, height), scaling);
            assert_eq!(layout.to_view(layout.area.max), vec2(320.0, 180.0));
            (layout.area, layout.is_whole())
        };
        use Scaling::{Smooth, WholePixels};
        assert_eq!(fit(1001.0, 700.0, WholePixels), (Rect::new(20.0, 80.0, 960.0, 540.0), true));
        assert_eq!(fit(1000.0, 700.0, Smooth), (Rect::new(0.0, 68.0, 1000.0, 563.0), false));
        assert_eq!(fit(1920.0, 1200.0, Smooth), (Rect::new(0.0, 60.0, 1920.0, 1080.0), true));
        assert_eq!(fit(160.0, 500.0, WholePixels), (Rect::new(0.0, 205.0, 160.0, 90.0), false));
        assert_eq!(fit(1.0, 1.0, Smooth).0, Rect::new(0.0, 0.0, 1.0, 1.0));
    }
}
