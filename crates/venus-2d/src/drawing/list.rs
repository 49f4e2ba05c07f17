//! One frame, as a list of quads.

use std::collections::BTreeSet;
use std::sync::Arc;

use glam::{Affine2, Vec2, vec2};
use hashbrown::HashMap;
use venus_ecs::{Engine, EntityId, ReadEntities};

use super::interpolation::Interpolation;
use super::pixel_grid::PixelGrid;
use super::{Color, Depth, Framing, Lens, Picture, Pixels, Quad, Viewport, font};
use crate::geometry::Rect;
use crate::transform::Transform;

/// The event that shows an entity at its new position at once, and not on its way there. Only a jump
/// within [`DrawList::teleport_distance`] needs it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Teleported(pub EntityId);

/// One frame as a list of quads, which any back end can draw. It is the canvas of this crate's
/// drawers, and your own drawers can add to it.
///
/// The origin of its pixels is at the top left. A back end scales the list to fit its output.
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
    /// The background colour, which is black by default.
    #[doc(alias = "clear_color")]
    pub background: Color,
    /// Selects the camera.
    pub lens: Lens,
    /// The distance in one tick beyond which an entity isn't [interpolated](Self::interpolate). It
    /// is 32 world pixels by default.
    pub teleport_distance: f32,
    /// The number of the back end's pixels in one of the list's, which is 1 by default. Smooth fonts
    /// are rasterized for it. venus-app sets it in every frame.
    #[doc(alias("dpi", "scale_factor"))]
    pub pixel_scale: Vec2,
    pub(super) images: HashMap<Arc<str>, Arc<Pixels>>,
    interpolation: Interpolation,
    view: Viewport,
    quads: Vec<Quad>,
    warnings: BTreeSet<String>,
}

impl DrawList {
    /// Creates an empty list of this size, in pixels.
    pub fn new(size: Vec2) -> Self {
        Self {
            background: Color::BLACK,
            lens: Lens::default(),
            teleport_distance: 32.0,
            pixel_scale: Vec2::ONE,
            images: HashMap::new(),
            interpolation: Interpolation::default(),
            view: Viewport::without_camera(size),
            quads: Vec::new(),
            warnings: BTreeSet::new(),
        }
    }

    /// Removes all quads, images and warnings, ready for the next frame.
    pub fn clear(&mut self) {
        self.quads.clear();
        self.images.clear();
        self.warnings.clear();
    }

    /// Updates the view from the camera that [`lens`](Self::lens) selects. Call it in a drawer's
    /// `begin`, as this crate's drawers do.
    #[doc(alias = "update_camera")]
    pub fn aim(&mut self, entities: &impl ReadEntities) {
        let shown = |id| {
            let framing = entities.get::<Framing>(id).copied().unwrap_or_default();
            let framing = self.interpolation.blend_framing(id, framing, self.teleport_distance);
            (self.transform(entities, id).position, framing)
        };
        self.view = Viewport::from_lens(self.lens, entities, self.view.size, shown);
    }

    /// Makes the next frame show each entity `fraction` of the way from the previous tick to the last
    /// one, so that motion is smooth at any frame rate. Call it in every frame, before `engine.draw`.
    pub fn interpolate(&mut self, engine: &Engine, fraction: f32) {
        self.interpolation.update(engine, fraction);
    }

    /// Stops interpolating an entity until the next tick. Call it after
    /// [`interpolate`](Self::interpolate), for each [`Teleported`] event.
    pub fn teleport(&mut self, id: EntityId) {
        self.interpolation.forget(id);
    }

    /// Stops interpolating all entities until the next tick. Call it after a load.
    pub fn teleport_all(&mut self) {
        self.interpolation = Interpolation::default();
    }

    /// Returns the world transform at which an entity is shown in this frame. Use it in a drawer, in
    /// place of [`Transform::in_world`].
    #[inline]
    pub fn transform(&self, entities: &impl ReadEntities, id: EntityId) -> Transform {
        let local = |id, parent| {
            let &now = entities.get::<Transform>(id)?;
            Some(self.interpolation.blend(id, parent, now, self.teleport_distance))
        };
        let mut parent = entities.parent(id);
        let mut shown = local(id, parent).unwrap_or_default();
        while let Some(ancestor) = parent {
            parent = entities.parent(ancestor);
            if let Some(outer) = local(ancestor, parent) {
                shown = shown.within(&outer);
            }
        }
        shown
    }

    /// Returns the part of a tick by which this frame is behind the world, for a drawer that interpolates
    /// things of its own. It is 0 while the game is paused.
    pub fn lag(&self) -> f32 {
        self.interpolation.lag()
    }

    /// Returns the list's size, and its view as of the last call of [`aim`](Self::aim).
    pub fn view(&self) -> Viewport {
        self.view
    }

    /// Adds a quad, unless it is fully transparent, not finite or out of view.
    pub fn push(&mut self, mut quad: Quad) {
        if let Some(picture) = quad.picture.as_mut().filter(|picture| picture.rotated) {
            picture.rotated = false;
            quad.place *= Affine2::from_cols(Vec2::NEG_Y, Vec2::X, Vec2::Y);
        }
        let (bounds, size) = (Rect::from_points(quad.corners()), self.view.size);
        if quad.color.0[3] > 0
            && quad.place.is_finite()
            && bounds.max.cmpgt(Vec2::ZERO).all()
            && bounds.min.cmplt(size).all()
        {
            self.quads.push(quad);
        }
    }

    /// Adds a filled rectangle, in the list's pixels.
    #[doc(alias = "draw_rectangle")]
    pub fn fill(&mut self, depth: Depth, rect: Rect, color: Color) {
        self.push(Quad { depth, place: rect.unit_square_transform(), picture: None, color });
    }

    /// Adds a picture, stretched over a rectangle in the list's pixels.
    pub fn picture(&mut self, depth: Depth, rect: Rect, picture: Picture, tint: Color) {
        self.push(Quad {
            depth,
            place: rect.unit_square_transform(),
            picture: Some(picture),
            color: tint,
        });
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

    /// Adds the edges of a rectangle, as lines.
    pub fn outline(&mut self, depth: Depth, rect: Rect, color: Color) {
        self.polygon(depth, &rect.corners(), color);
    }

    /// Adds the edge of a circle, as lines.
    #[doc(alias = "ring")]
    pub fn circle(&mut self, depth: Depth, center: Vec2, radius: f32, color: Color) {
        const SIDES: usize = 48;
        let angle = |corner| std::f32::consts::TAU * corner as f32 / SIDES as f32;
        let corners: [_; SIDES] =
            std::array::from_fn(|it| center + radius * Vec2::from_angle(angle(it)));
        self.polygon(depth, &corners, color);
    }

    fn polygon(&mut self, depth: Depth, corners: &[Vec2], color: Color) {
        for (&from, &to) in corners.iter().zip(corners.iter().cycle().skip(1)) {
            self.line(depth, from, to, color);
        }
    }

    /// Adds a line of ASCII text with its top left corner at `at`. Its font has only capitals, and is
    /// 5 times `scale` pixels high. For text that players read, use a [`TextStyle`](crate::TextStyle).
    pub fn text(&mut self, depth: Depth, at: Vec2, scale: f32, text: &str, color: Color) {
        font::lay_out(text, |run| {
            self.fill(depth, Rect { min: at + run.min * scale, max: at + run.max * scale }, color)
        });
    }

    /// Returns the width and height that [`text`](Self::text) has at a scale of 1.
    #[doc(alias = "measure_text")]
    pub fn text_size(text: &str) -> Vec2 {
        vec2(font::lay_out(text, drop), font::HEIGHT)
    }

    /// Lets this frame's pictures use an image that is in no file, such as a map that the game has drawn.
    /// Call it in each frame that shows the image. A back end keeps the first pixels that it gets for a
    /// name, so new pixels need a new name.
    pub fn add_image(&mut self, name: &Arc<str>, pixels: &Arc<Pixels>) {
        if !self.images.contains_key(name) {
            self.images.insert(name.clone(), pixels.clone());
        }
    }

    /// Iterates over the images from [`add_image`](Self::add_image), in no particular order.
    pub fn images(&self) -> impl Iterator<Item = (&Arc<str>, &Arc<Pixels>)> {
        self.images.iter()
    }

    /// Adds a warning, which a back end reports once, however many frames have it.
    pub fn warn(&mut self, warning: String) {
        self.warnings.insert(warning);
    }

    /// Adds a placeholder for something that is missing, and a warning that names it.
    pub(crate) fn placeholder(&mut self, depth: Depth, place: Affine2, warning: String) {
        self.warn(warning);
        for quad in placeholder(depth, place) {
            self.push(quad);
        }
    }

    /// Returns the quads in draw order, from back to front.
    pub fn quads(&self) -> Vec<&Quad> {
        // Plain integers sort fastest. Each has its quad's index in its lowest bits.
        let keys =
            self.quads.iter().zip(0..).map(|(quad, index)| quad.depth.sort_key() << 32 | index);
        let mut keys: Vec<_> = keys.collect();
        keys.sort_unstable();
        let quad = |&key: &u128| &self.quads[key as u32 as usize];
        for ties in keys.chunk_by_mut(|a, b| a >> 32 == b >> 32) {
            ties.sort_by_key(|key| quad(key).depth.entity);
        }
        keys.iter().map(quad).collect()
    }

    /// Returns a function with which a back end draws this list without seams, when each of the
    /// list's pixels is `scale` of its own.
    ///
    /// For a quad, the function returns the transform from the unit square to the back end's pixels,
    /// and the rectangle to fill in place of the unit square, which differs from it by less than a
    /// pixel. Quads that touch then share their edge exactly. The picture still spans the unit square,
    /// and its outermost pixels fill the rest.
    #[doc(alias("snap", "seams"))]
    pub fn fit_to_pixels(&self, scale: Vec2) -> impl Fn(&Quad) -> (Affine2, Rect) + use<> {
        let grid = PixelGrid::new(&self.quads, self.view.size, scale);
        move |quad| grid.fit(quad)
    }

    /// Iterates over this frame's warnings about missing things, such as a sheet or a clip.
    pub fn warnings(&self) -> impl Iterator<Item = &str> {
        self.warnings.iter().map(String::as_str)
    }
}

/// Returns the quads of a magenta and black checkerboard of four squares.
pub fn placeholder(depth: Depth, place: Affine2) -> [Quad; 3] {
    let part = |rect: Rect, color| Quad {
        depth,
        place: place * rect.unit_square_transform(),
        picture: None,
        color,
    };
    let black = |at| part(Rect::new(at, 0.5 - at, 0.5, 0.5), Color::BLACK);
    [part(Rect::new(0.0, 0.0, 1.0, 1.0), Color::rgb(255, 0, 255)), black(0.0), black(0.5)]
}
