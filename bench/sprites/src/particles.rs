//! Times a whole frame of particles: their tick, and drawing them in venus-app.

use venus_kit::prelude::*;

use crate::scene::{Meter, Scene, VIEW};

/// With no sheets in the scene, the particles are plain squares.
pub fn run(scene: Scene) -> Result<()> {
    let app = App::new("sprite-bench").view(VIEW.x, VIEW.y).arguments([""; 0]);
    app.run(|game| {
        game.assets = Scene { sprites: 0, ..scene }.engine(&mut game.engine)?;
        game.engine.add_plugin(Particles::new())?;
        // They stay well inside the view, so that none is culled.
        let mut emitter = Emitter::default()
            .with_rate(scene.sprites as f32 * 1.02)
            .with_prewarm(true)
            .with_lifetime([1.0, 1.0])
            .with_area(VIEW - 120.0)
            .with_gravity(vec2(0.0, 20.0))
            .with_colors(&[Color::WHITE, Color::rgb(255, 80, 0).faded(0.5)]);
        if scene.sheets > 0 {
            emitter = emitter.with_sheet("creature-0").with_clip("walk").with_spin([-3.0, 3.0]);
            emitter.size = [0.25; 2];
        }
        game.engine.spawn((Transform::from(VIEW / 2.0), emitter));
        let mut meter = Meter::default();
        game.drive(move |game| {
            if meter.stop(scene) {
                game.quit();
            }
            meter.start();
            game.step()?;
            ensure!(Particles::count(&game.engine) >= scene.sprites, "there are too few particles");
            Ok(0.5)
        });
        Ok(())
    })
}
