//! The screen for the volumes and the window.

use venus_app::prelude::*;

use super::running::{Running, Screen};

const VOLUMES: [(&str, &str); 3] =
    [("Volume", "master"), ("Music", "music"), ("Effects", "effects")];

impl Running {
    pub(super) fn options(&mut self, game: &mut Game) -> Result<()> {
        self.heading("Options");
        for (label, group) in VOLUMES {
            let mut volume = game.engine.resource::<Volumes>()?.get(group);
            if self.ui.slider(&self.say(label), &mut volume, 0.0..=1.0, 0.1) {
                game.engine.resource_mut::<Volumes>()?.set(group, volume);
            }
        }
        let window = game.engine.resource_mut::<WindowSettings>()?;
        self.ui.toggle(&self.say("Full screen"), &mut window.fullscreen);
        let mut is_whole = window.scaling == Scaling::WholePixels;
        if self.ui.toggle(&self.say("Whole pixels"), &mut is_whole) {
            window.scaling = if is_whole { Scaling::WholePixels } else { Scaling::Smooth };
        }
        let outcome =
            self.screens.options.as_mut().map_or(Ok(()), |widgets| widgets(&mut self.ui, game));
        if Pad::of(&game.engine, 0).is_ok() && self.button("Controls") {
            self.stack.push(Screen::Controls);
        }
        self.back_button();
        outcome
    }
}
