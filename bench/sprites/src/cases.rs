//! The ways to draw the scene. Each runs one tick in a frame, which isn't timed.

use venus_2d::window::macroquad::prelude as mq;
use venus_2d::window::{self, Screen, macroquad};
use venus_app::prelude::*;

use crate::scene::{DT, FRAME_SECONDS, FRAMES, Meter, SIDE, Scene, VIEW, png};

pub fn venus_app(scene: Scene) -> Result<()> {
    let app = App::new("sprite-bench").view(VIEW.x, VIEW.y).arguments([""; 0]);
    app.run(|game| {
        game.assets = scene.engine(&mut game.engine)?;
        let mut meter = Meter::default();
        game.drive(move |game| {
            if meter.stop(scene) {
                game.quit();
            }
            game.step()?;
            meter.start();
            Ok(0.5)
        });
        Ok(())
    })
}

/// The same engine and draw list, shown through `venus_2d::window`.
pub fn adapter(scene: Scene) -> Result<()> {
    let mut engine = Engine::new();
    let assets = scene.engine(&mut engine)?;
    window::open("sprite-bench", VIEW, async move {
        let (mut screen, mut devices) = (Screen::new(assets), Devices::new());
        let (mut list, mut meter) = (DrawList::new(VIEW), Meter::default());
        while !meter.stop(scene) {
            engine.step(DT)?;
            meter.start();
            list.clear();
            engine.draw(&mut list, 0.5)?;
            screen.draw(&list);
            screen.next_frame(&mut devices, &list).await;
        }
        Ok(())
    })
}

/// No engine: a sorted `Vec`, and a call for each sprite.
pub fn macroquad(scene: Scene, has_atlas: bool) -> Result<()> {
    let images = (0..scene.sheets).map(png).collect::<Result<Vec<_>>>()?;
    let mut config = macroquad::conf::Conf::default();
    let window = &mut config.miniquad_conf;
    (window.window_width, window.window_height) = (VIEW.x as i32, VIEW.y as i32);
    if !has_atlas {
        // With its default buffers, a draw call for each sprite would take gigabytes.
        (config.draw_call_vertex_capacity, config.draw_call_index_capacity) = (32, 48);
    }
    macroquad::Window::from_config(config, async move {
        let load = |bytes: &Vec<u8>| mq::Texture2D::from_file_with_format(bytes, None);
        let textures: Vec<_> = images.iter().map(load).collect();
        for texture in &textures {
            texture.set_filter(mq::FilterMode::Nearest);
        }
        if has_atlas {
            mq::build_textures_atlas();
        }
        let (mut walkers, mut meter) = (scene.walkers(), Meter::default());
        while !meter.stop(scene) {
            for walker in &mut walkers {
                walker.step();
            }
            meter.start();
            walkers.sort_unstable_by(|a, b| a.position.y.total_cmp(&b.position.y));
            mq::clear_background(mq::BLACK);
            for walker in &walkers {
                let frame = (walker.time / FRAME_SECONDS) as u16 % FRAMES;
                let source = Some(mq::Rect::new(f32::from(frame) * SIDE, 0.0, SIDE, SIDE));
                let at = walker.position - SIDE / 2.0;
                let params = mq::DrawTextureParams { source, ..Default::default() };
                mq::draw_texture_ex(&textures[walker.sheet], at.x, at.y, mq::WHITE, params);
            }
            mq::next_frame().await;
        }
    });
    Ok(())
}
