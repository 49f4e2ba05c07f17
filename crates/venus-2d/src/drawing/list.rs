//! One frame, as a list of quads.

use std::cmp::Ordering;
use std::collections::BTreeSet;
use std::sync::Arc;

use glam::{Affine2, Vec2, vec2};
use serde::{Deserialize, Serialize};
use venus_ecs::{EntityId, ReadEntities};

use super::{Color, Lens, Viewport, font};
use crate::builders::builders;
use crate::geometry::Rect;

/// A quad's place in the order, compared field by field. Of equals, the one added first is below.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Depth {
    /// The entity's layer.
    pub layer: i32,
    /// A sprite's or a tile map's `z`.
    pub z: f32,
    /// Its y in the world if it is sorted by that, and otherwise minus infinity.
    pub y: f32,
    /// Whose it is. So no spawn or despawn changes the order of the others.
    pub entity: EntityId,
}

builders!(Depth {
    with_y => y: f32,
    with_entity => entity: EntityId,
});

impl Depth {
    /// Over every layer.
    pub const HUD: Self = Self::new(i32::MAX, f32::INFINITY);

    /// For a quad of no entity.
    pub const fn new(layer: i32, z: f32) -> Self {
        Self { layer, z, y: f32::NEG_INFINITY, entity: EntityId::NONE }
    }

    fn order(&self, other: &Self) -> Ordering {
        // Adding 0 makes -0 equal to 0.
        let by = |own: f32, others: f32| (own + 0.0).total_cmp(&(others + 0.0));
        self.layer
            .cmp(&other.layer)
            .then(by(self.z, other.z))
            .then(by(self.y, other.y))
            .then(self.entity.cmp(&other.entity))
    }
}

/// A part of an image.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Picture {
    /// A PNG's path among the [`Assets`](crate::Assets). `#rrggbb` after it makes that colour
    /// transparent.
    pub image: Arc<str>,
    /// In the image's pixels.
    pub source: Rect,
}

impl Picture {
    /// That part of that image.
    pub fn new(image: &str, source: Rect) -> Self {
        Self { image: image.into(), source }
    }
}

/// A parallelogram, of one colour or with a picture.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Quad {
    /// Its place in the order.
    pub depth: Depth,
    /// From the square between (0, 0) and (1, 1) to the list's pixels. It may turn and mirror.
    pub place: Affine2,
    /// What fills that square.
    pub picture: Option<Picture>,
    /// The picture's tint, or without one the colour.
    pub color: Color,
}

builders!(Quad {
    with_picture => picture: Option<Picture>,
    with_color => color: Color,
});

impl Quad {
    /// A white one, without a picture.
    pub fn new(depth: Depth, place: Affine2) -> Self {
        Self { depth, place, picture: None, color: Color::WHITE }
    }

    /// Where the picture's top left, top right, bottom right and bottom left corners go.
    pub fn corners(&self) -> [Vec2; 4] {
        Rect::new(0.0, 0.0, 1.0, 1.0).corners().map(|corner| self.place.transform_point2(corner))
    }
}

/// The canvas of this crate's drawers, and of yours: one frame as plain data, for any back end.
///
/// Its pixels start at the top left. A back end scales it to fit.
///
/// ```
/// # use venus_2d::prelude::*;
/// # let mut engine = Engine::new();
/// let mut list = DrawList::new(vec2(320.0, 180.0));
/// // Each frame:
/// list.clear();
/// engine.draw(&mut list, 0.0)?;
/// list.fill(Depth::HUD, Rect::new(4.0, 4.0, 50.0, 3.0), Color::rgb(255, 0, 0));
/// assert_eq!(list.quads().len(), 1);
/// # venus_ecs::anyhow::Ok(())
/// ```
#[derive(Clone, Debug)]
pub struct DrawList {
    /// What lies under everything; black at first.
    pub background: Color,
    /// How it finds its view.
    pub lens: Lens,
    view: Viewport,
    quads: Vec<Quad>,
    warnings: BTreeSet<String>,
}

impl DrawList {
    /// An empty one of this size.
    pub fn new(size: Vec2) -> Self {
        let (lens, quads, warnings) = Default::default();
        Self { background: Color::BLACK, lens, view: Viewport::plain(size), quads, warnings }
    }

    /// Empties it for the next frame.
    pub fn clear(&mut self) {
        self.quads.clear();
        self.warnings.clear();
    }

    /// Works out its view. Call it in a drawer's `begin`, as this crate's do.
    pub fn aim(&mut self, entities: &impl ReadEntities) {
        self.view = Viewport::through(self.lens, entities, self.view.size);
    }

    /// Its size, and as of the last [`aim`](Self::aim) the part of the world that it shows.
    pub fn view(&self) -> Viewport {
        self.view
    }

    /// Adds a quad, unless it can't be seen.
    pub fn push(&mut self, quad: Quad) {
        let (bounds, size) = (Rect::of_points(quad.corners()), self.view.size);
        if quad.color.0[3] > 0
            && quad.place.is_finite()
            && bounds.max.cmpgt(Vec2::ZERO).all()
            && bounds.min.cmplt(size).all()
        {
            self.quads.push(quad);
        }
    }

    /// Adds a rectangle, in the list's pixels.
    pub fn fill(&mut self, depth: Depth, rect: Rect, color: Color) {
        self.push(Quad { depth, place: rect.covering(), picture: None, color });
    }

    /// Adds a picture, stretched over a rectangle in the list's pixels.
    pub fn picture(&mut self, depth: Depth, rect: Rect, picture: Picture, tint: Color) {
        self.push(Quad { depth, place: rect.covering(), picture: Some(picture), color: tint });
    }

    /// Adds a line one pixel wide.
    pub fn line(&mut self, depth: Depth, from: Vec2, to: Vec2, color: Color) {
        let across = (to - from).normalize_or_zero().perp();
        self.push(Quad {
            depth,
            place: Affine2::from_cols(to - from, across, from - across / 2.0),
            picture: None,
            color,
        });
    }

    /// Adds a line of ASCII in a built-in font of capitals, 5 times `scale` pixels high. `at` is its
    /// top left.
    pub fn text(&mut self, depth: Depth, at: Vec2, scale: f32, text: &str, color: Color) {
        font::lay_out(text, |run| {
            self.fill(depth, Rect { min: at + run.min * scale, max: at + run.max * scale }, color)
        });
    }

    /// The width and height of [`text`](Self::text) at a scale of 1.
    pub fn text_size(text: &str) -> Vec2 {
        vec2(font::lay_out(text, drop), font::HEIGHT)
    }

    /// Adds a placeholder for something that is missing, and a warning that names it.
    pub(crate) fn placeholder(&mut self, depth: Depth, place: Affine2, warning: String) {
        self.warnings.insert(warning);
        placeholder(depth, place).into_iter().for_each(|quad| self.push(quad));
    }

    /// The quads, from the bottom up.
    pub fn quads(&self) -> Vec<&Quad> {
        let mut quads: Vec<_> = self.quads.iter().collect();
        quads.sort_by(|a, b| a.depth.order(&b.depth));
        quads
    }

    /// What drawers found missing in this frame, such as a sheet or a clip.
    pub fn warnings(&self) -> impl Iterator<Item = &str> {
        self.warnings.iter().map(String::as_str)
    }
}

/// Magenta and black, in four squares.
pub fn placeholder(depth: Depth, place: Affine2) -> [Quad; 3] {
    let part =
        |rect: Rect, color| Quad { depth, place: place * rect.covering(), picture: None, color };
    let black = |at| part(Rect::new(at, 0.5 - at, 0.5, 0.5), Color::BLACK);
    [part(Rect::new(0.0, 0.0, 1.0, 1.0), Color::rgb(255, 0, 255)), black(0.0), black(0.5)]
}
