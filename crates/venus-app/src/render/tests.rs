//! Holds the graphics card's picture against `Painter`'s. These need a driver, so they are ignored
//! by default. `WGPU_BACKEND` chooses one.

use std::io::Cursor;

use venus_2d::glam::Affine2;
use venus_2d::prelude::*;
use venus_2d::{Picture, Quad};

use super::Renderer;
use crate::layout::{Layout, Scaling};

const VIEW: Vec2 = vec2(128.0, 64.0);

fn png(side: u32, mut pixel: impl FnMut() -> [u8; 4]) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, side, side);
    encoder.set_color(png::ColorType::Rgba);
    let pixels: Vec<_> = (0..side * side).flat_map(|_| pixel()).collect();
    encoder.write_header().unwrap().write_image_data(&pixels).unwrap();
    bytes
}

fn renderer(assets: &Assets) -> Renderer {
    let instance =
        wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
    let adapter = pollster::block_on(instance.request_adapter(&Default::default())).unwrap();
    Renderer::new(&adapter, wgpu::TextureFormat::Rgba8Unorm, assets).unwrap()
}

/// The window's width must be a multiple of 64.
fn render(renderer: &mut Renderer, list: &DrawList, window: Vec2) -> Vec<[u8; 4]> {
    let (width, height) = (window.x as u32, window.y as u32);
    let target = renderer.device.create_texture(&wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format: wgpu::TextureFormat::Rgba8Unorm,
        usage: wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::COPY_SRC,
        view_formats: &[],
        texture_binding_view_dimension: None,
    });
    renderer.draw(list, Layout::new(VIEW, window, Scaling::Smooth), &target);
    let buffer = renderer.device.create_buffer(&wgpu::BufferDescriptor {
        label: None,
        size: (4 * width * height).into(),
        usage: wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST,
        mapped_at_creation: false,
    });
    let layout =
        wgpu::TexelCopyBufferLayout { bytes_per_row: Some(4 * width), ..Default::default() };
    let mut encoder = renderer.device.create_command_encoder(&Default::default());
    let destination = wgpu::TexelCopyBufferInfo { buffer: &buffer, layout };
    encoder.copy_texture_to_buffer(target.as_image_copy(), destination, target.size());
    renderer.queue.submit([encoder.finish()]);
    buffer.map_async(wgpu::MapMode::Read, .., Result::unwrap);
    renderer.device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
    buffer.get_mapped_range(..).unwrap().as_chunks().0.to_vec()
}

/// Returns the share of pixels that differ from `Painter`'s by more than rounding.
fn difference(renderer: &mut Renderer, assets: &Assets, list: &DrawList) -> f32 {
    let painted = Painter::new(assets.clone()).png(list, 3.0).unwrap();
    let mut reader = png::Decoder::new(Cursor::new(painted)).read_info().unwrap();
    let mut expected = vec![0; reader.output_buffer_size().unwrap()];
    reader.next_frame(&mut expected).unwrap();
    let found = render(renderer, list, VIEW * 3.0);
    let differs = |(a, b): &(&[u8; 4], &[u8])| a.iter().zip(*b).any(|(a, b)| a.abs_diff(*b) > 3);
    found.iter().zip(expected.chunks(4)).filter(differs).count() as f32 / found.len() as f32
}

/// Eight sheets of noise, and a list that interleaves them with fills, text and missing images.
fn scene(seed: u64, side: u32, is_rotated: bool) -> (Assets, DrawList) {
    let mut random = fastrand::Rng::with_seed(seed);
    let mut assets = Assets::new();
    for sheet in 0..8 {
        let noise =
            || [random.u8(..), random.u8(..), random.u8(..), [0, 90, 255, 255][random.usize(..4)]];
        assets = assets.with(&format!("{sheet}.png"), png(side, noise));
    }
    let mut list = DrawList::new(VIEW);
    list.background = Color::rgb(20, 60, 90);
    for _ in 0..80 {
        let at = vec2(random.i16(-8..128).into(), random.i16(-8..64).into());
        let size =
            vec2([-16.0, 8.0, 16.0][random.usize(..3)], [-8.0, 8.0, 24.0][random.usize(..3)]);
        let angle = if is_rotated { random.f32() * 6.0 } else { 0.0 };
        let source =
            Rect::new(random.u32(0..=side - 8) as f32, random.u32(0..=side - 8) as f32, 8.0, 8.0);
        let picture = Picture::new(&format!("{}.png", random.u8(0..9)), source);
        let tint = Color([random.u8(128..), 255, random.u8(..), [128, 255][random.usize(..2)]]);
        let place = Affine2::from_scale_angle_translation(size, angle, at);
        let quad = Quad::new(Depth::new(0, 0.0).with_y(at.y), place).with_color(tint);
        list.push(quad.with_picture((random.u8(..6) > 0).then_some(picture)));
    }
    list.text(Depth::HUD, vec2(2.0, 2.0), 1.0, "score 10", Color::WHITE);
    (assets, list)
}

#[test]
#[ignore = "it needs a graphics driver"]
fn the_picture_is_painters_in_one_draw_call() {
    // The rasterizers disagree only about some pixels on a slanted edge.
    for (seed, side, is_rotated, allowed) in
        [(1, 8, false, 0.0), (2, 600, false, 0.0), (3, 32, true, 0.01)]
    {
        let (assets, list) = scene(seed, side, is_rotated);
        let mut renderer = renderer(&assets);
        let difference = difference(&mut renderer, &assets, &list);
        assert!(difference <= allowed, "{difference} of scene {seed} differs");
        assert_eq!((renderer.counts().1, renderer.take_warnings().len()), (1, 1));
    }
}

#[test]
#[ignore = "it needs a graphics driver"]
fn images_that_overflow_a_page_still_draw_in_order() {
    let (assets, list) = scene(4, 500, false);
    let mut renderer = renderer(&assets);
    renderer.atlas.max_side = 1024;
    assert_eq!(difference(&mut renderer, &assets, &list), 0.0);
    assert!(renderer.counts().1 > 2);
}

#[test]
#[ignore = "it needs a graphics driver"]
fn smooth_scaling_has_no_seams_and_a_reload_keeps_the_last_good_image() {
    const RED: [u8; 4] = [255, 0, 0, 255];
    const BLUE: [u8; 4] = [0, 0, 255, 255];
    let folder = tempfile::tempdir().unwrap();
    let mut renderer = renderer(&Assets::folder(folder.path()));
    let mut list = DrawList::new(VIEW);
    for cell in 0..17 * 9 {
        let area = Rect::new((cell % 17 * 8) as f32 - 0.3, (cell / 17 * 8) as f32 - 0.6, 8.0, 8.0);
        list.picture(
            Depth::HUD,
            area,
            Picture::new("a.png", Rect::new(0.0, 0.0, 8.0, 8.0)),
            Color::WHITE,
        );
    }
    for (bytes, color, warnings) in
        [(png(8, || RED), RED, 0), (vec![1], RED, 1), (png(16, || BLUE), BLUE, 0)]
    {
        std::fs::write(folder.path().join("a.png"), bytes).unwrap();
        renderer.reload_changed();
        let pixels = render(&mut renderer, &list, vec2(320.0, 200.0));
        let (bar, picture) = (&pixels[..320 * 20], &pixels[320 * 20..320 * 180]);
        assert!(bar.iter().all(|&pixel| pixel == [0, 0, 0, 255]));
        assert!(picture.iter().all(|&pixel| pixel == color));
        assert_eq!(renderer.take_warnings().len(), warnings);
    }
}
