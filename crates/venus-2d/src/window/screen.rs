//! Shows draw lists, and reads the keyboard and mouse.

use std::ops::RangeBounds;

use glam::{Vec2, vec2};
use macroquad::input::utils::{register_input_subscriber, repeat_all_miniquad_input};
use macroquad::prelude as mq;
use venus_ecs::anyhow::Result;

use super::input::Listener;
use crate::assets::Assets;
use crate::controls::Devices;
use crate::drawing::Pixels;
use crate::drawing::images::Images;
use crate::drawing::{DrawList, Picture, Quad};
use crate::geometry::Rect;

/// How far texture coordinates are moved inward, in the image's pixels. This keeps a neighbouring
/// frame from bleeding into a quad's edge.
const INSET: f32 = 0.02;

/// macroquad starts a batch at each change of texture, and keeps half a megabyte of buffers for each
/// batch that waits to be drawn.
const MAX_BATCHES: u32 = 16;

/// Draws to the window and collects its input. Create it inside [`open`](super::open).
///
/// It uses only ordinary macroquad calls, so you can make your own before, between and after them.
/// A missing image is drawn as a magenta placeholder, and a warning is logged once.
pub struct Screen {
    images: Images<mq::Texture2D>,
    subscriber: usize,
    mesh: mq::Mesh,
}

impl Screen {
    /// Creates a screen that loads its images from `assets`.
    pub fn new(assets: Assets) -> Self {
        Self {
            images: Images::new(assets),
            subscriber: register_input_subscriber(),
            mesh: mq::Mesh { vertices: Vec::new(), indices: vec![0, 1, 2, 0, 2, 3], texture: None },
        }
    }

    /// Waits for the next frame, reports the input since the previous one to `devices`, and returns
    /// the elapsed time in seconds. The mouse position is converted to world space with the view of
    /// `shown`.
    pub async fn next_frame(&mut self, devices: &mut Devices, shown: &DrawList) -> f32 {
        mq::next_frame().await;
        repeat_all_miniquad_input(&mut Listener(devices), self.subscriber);
        let (area, view) = (Self::area(shown), shown.view());
        devices.pointer =
            view.to_world((Vec2::from(mq::mouse_position()) - area.min) / area.size() * view.size);
        mq::get_frame_time().max(0.0)
    }

    /// Returns the area of the window in which a list is drawn. It is centred, and as large as
    /// fits.
    #[doc(alias = "letterbox")]
    pub fn area(list: &DrawList) -> Rect {
        let (window, size) = (vec2(mq::screen_width(), mq::screen_height()), list.view().size);
        Rect::around(window / 2.0, size * (window / size).min_element())
    }

    /// Clears the window, and draws the whole list.
    pub fn draw(&mut self, list: &DrawList) {
        mq::clear_background(list.background.0.into());
        self.draw_layers(list, ..);
    }

    /// Draws a range of layers without clearing the window, so that your own drawing can go between
    /// two layers.
    pub fn draw_layers(&mut self, list: &DrawList, layers: impl RangeBounds<i32>) {
        let Rect { min, max } = Self::area(list);
        let area = Rect { min: min.round(), max: max.round() };
        let fit = list.fit_to_pixels(area.size() / list.view().size);
        let (mesh, mut batches) = (&mut self.mesh, 0);
        self.images.for_each(
            list,
            upload,
            |quad: &Quad, picture: Option<(&mq::Texture2D, &Picture)>| {
                if !layers.contains(&quad.depth.layer) {
                    return;
                }
                let uvs = picture.map_or([Vec2::ZERO; 4], |(texture, picture)| {
                    let size = vec2(texture.width(), texture.height());
                    picture.source.grown(Vec2::splat(-INSET)).corners().map(|corner| corner / size)
                });
                let texture = picture.map(|(texture, _)| texture.weak_clone());
                if texture != mesh.texture {
                    batches += 1;
                    if batches % MAX_BATCHES == 0 {
                        flush();
                    }
                }
                mesh.texture = texture;
                mesh.vertices.clear();
                // macroquad can't clamp to a region, so the picture is stretched over what is filled.
                let (place, filled) = fit(quad);
                mesh.vertices.extend(filled.corners().into_iter().zip(uvs).map(|(corner, uv)| {
                    let position = area.min + place.transform_point2(corner);
                    mq::Vertex {
                        color: quad.color.0,
                        ..mq::Vertex::new(position.x, position.y, 0.0, uv.x, uv.y, mq::WHITE)
                    }
                }));
                mq::draw_mesh(mesh);
            },
        );
        for warning in self.images.take_warnings() {
            macroquad::logging::warn!("warning: {}", warning);
        }
        // Draw black bars over the parts of quads that extend beyond the list's edges.
        let window = vec2(mq::screen_width(), mq::screen_height());
        for (min, size) in [(Vec2::ZERO, area.min), (area.max, window - area.max)] {
            mq::draw_rectangle(min.x, 0.0, size.x, window.y, mq::BLACK);
            mq::draw_rectangle(0.0, min.y, window.x, size.y, mq::BLACK);
        }
    }

    /// Iterates over the warnings so far about missing images, sheets, clips and tiles.
    pub fn warnings(&self) -> impl Iterator<Item = &str> {
        self.images.warnings()
    }
}

fn upload(Pixels { width, height, rgba }: Pixels) -> Result<mq::Texture2D> {
    let texture = mq::Texture2D::from_rgba8(width as u16, height as u16, rgba.as_flattened());
    texture.set_filter(mq::FilterMode::Nearest);
    Ok(texture)
}

/// Draws the batches so far, so that their buffers are used again. Restoring the camera does that,
/// and is the only safe call that does nothing else.
fn flush() {
    mq::push_camera_state();
    mq::pop_camera_state();
}
