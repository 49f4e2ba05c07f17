//! Shows draw lists, and reads the keyboard and mouse.

use std::ops::RangeBounds;

use glam::{Vec2, vec2};
use macroquad::input::utils::{register_input_subscriber, repeat_all_miniquad_input};
use macroquad::prelude as mq;

use super::input::Listener;
use crate::assets::Assets;
use crate::controls::Devices;
use crate::drawing::images::{Images, Pixels};
use crate::drawing::{DrawList, Picture, Quad};
use crate::geometry::Rect;

/// In an image's pixels. It keeps a neighbouring frame from showing at a quad's edge.
const INSET: f32 = 0.02;

/// The window's side of a game loop. Make it inside [`open`](super::open).
///
/// It only makes macroquad calls, so yours can go before, between and after them. A missing image is
/// a magenta placeholder, and a warning that is logged once.
pub struct Screen {
    images: Images<mq::Texture2D>,
    subscriber: usize,
    mesh: mq::Mesh,
}

impl Screen {
    /// One that takes its images from `assets`.
    pub fn new(assets: Assets) -> Self {
        let upload = |Pixels { width, height, rgba }| {
            let texture =
                mq::Texture2D::from_rgba8(width as u16, height as u16, rgba.as_flattened());
            texture.set_filter(mq::FilterMode::Nearest);
            texture
        };
        Self {
            images: Images::new(assets, upload, |warning| {
                macroquad::logging::warn!("warning: {}", warning)
            }),
            subscriber: register_input_subscriber(),
            mesh: mq::Mesh { vertices: Vec::new(), indices: vec![0, 1, 2, 0, 2, 3], texture: None },
        }
    }

    /// Waits for the next frame, tells `devices` what has happened since the last, and returns the
    /// seconds between them. `shown` is the list that the mouse is over.
    pub async fn next_frame(&mut self, devices: &mut Devices, shown: &DrawList) -> f32 {
        mq::next_frame().await;
        repeat_all_miniquad_input(&mut Listener(devices), self.subscriber);
        let (area, view) = (Self::area(shown), shown.view());
        devices.pointer =
            view.to_world((Vec2::from(mq::mouse_position()) - area.min) / area.size() * view.size);
        mq::get_frame_time().max(0.0)
    }

    /// Where a list lies in the window: as large as fits, in the middle.
    pub fn area(list: &DrawList) -> Rect {
        let (window, size) = (vec2(mq::screen_width(), mq::screen_height()), list.view().size);
        Rect::around(window / 2.0, size * (window / size).min_element())
    }

    /// Clears the window, and draws the whole list.
    pub fn draw(&mut self, list: &DrawList) {
        mq::clear_background(list.background.0.into());
        self.draw_layers(list, ..);
    }

    /// Draws some layers over what is there, so that your own drawing can come between two.
    pub fn draw_layers(&mut self, list: &DrawList, layers: impl RangeBounds<i32>) {
        let area = Self::area(list);
        let scale = area.size() / list.view().size;
        let quads = list.quads().into_iter().filter(|quad| layers.contains(&quad.depth.layer));
        let mesh = &mut self.mesh;
        self.images.for_each(
            list,
            quads,
            |quad: &Quad, picture: Option<(&mq::Texture2D, &Picture)>| {
                let texels = picture.map_or([Vec2::ZERO; 4], |(texture, picture)| {
                    let size = vec2(texture.width(), texture.height());
                    picture.source.grown(Vec2::splat(-INSET)).corners().map(|corner| corner / size)
                });
                mesh.texture = picture.map(|(texture, _)| texture.weak_clone());
                mesh.vertices.clear();
                mesh.vertices.extend(quad.corners().into_iter().zip(texels).map(
                    |(corner, texel)| {
                        // On whole pixels, or a browser's smoothing shows the seams between tiles.
                        let at = (area.min + corner * scale).round();
                        mq::Vertex {
                            color: quad.color.0,
                            ..mq::Vertex::new(at.x, at.y, 0.0, texel.x, texel.y, mq::WHITE)
                        }
                    },
                ));
                mq::draw_mesh(mesh);
            },
        );
        // Quads at the list's edge reach beyond it.
        let window = vec2(mq::screen_width(), mq::screen_height());
        for (min, size) in [(Vec2::ZERO, area.min), (area.max, window - area.max)] {
            mq::draw_rectangle(min.x, 0.0, size.x, window.y, mq::BLACK);
            mq::draw_rectangle(0.0, min.y, window.x, size.y, mq::BLACK);
        }
    }

    /// All that it has found missing.
    pub fn warnings(&self) -> impl Iterator<Item = &str> {
        self.images.warnings.iter().map(String::as_str)
    }
}
