//! Opens the sound device when that is allowed, and feeds it in each frame.

use venus_2d::{Music, SoundLoop};

use crate::runner::Runner;
use crate::sound::{self, Speakers};

pub enum Audio {
    /// A browser allows sound only after a key press, a click or a touch.
    NotStarted,
    Open(Box<Speakers>),
    /// It holds the warning, until the game first makes a sound.
    Silent(Option<String>),
}

impl Audio {
    pub fn start(&mut self, runner: &Runner) {
        if matches!(self, Self::NotStarted) {
            *self = match sound::open(&runner.game.assets) {
                Ok(speakers) => Self::Open(Box::new(speakers)),
                Err(error) => Self::Silent(Some(format!("warning: there is no sound: {error:#}"))),
            };
        }
    }

    pub fn speakers(&mut self) -> Option<&mut Speakers> {
        match self {
            Self::Open(speakers) => Some(speakers),
            _ => None,
        }
    }

    pub fn update(&mut self, Runner { game, sounds, .. }: &mut Runner) {
        if let Self::Open(speakers) = self {
            for sound in sounds.try_iter() {
                speakers.play(sound);
            }
            speakers.update(&game.engine, game.list.view(), game.frame_seconds);
            for warning in speakers.take_warnings() {
                game.notices.warn(warning);
            }
            return;
        }
        let has_effects = sounds.try_iter().count() > 0;
        let makes_sound = |_: &mut String| {
            has_effects
                || game.engine.resource::<Music>().is_ok_and(|music| !music.0.name.is_empty())
                || game.engine.query::<&SoundLoop>().next().is_some()
        };
        if let Self::Silent(warning) = self
            && let Some(warning) = warning.take_if(makes_sound)
        {
            crate::host::print_warning(&warning);
        }
    }
}
