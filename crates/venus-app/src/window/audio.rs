//! Opens the sound device when that is allowed, and feeds it in each frame.

use venus_2d::{Music, SoundLoop};

use crate::runner::Runner;
use crate::sound::{self, Library, Speakers};

pub enum Audio {
    /// A browser allows sound only after a key press, a click or a touch.
    NotStarted,
    Open(Box<Speakers>),
    Silent {
        /// It waits until the game first makes a sound.
        warning: Option<String>,
        /// Missing and broken files are reported all the same.
        library: Library,
    },
}

impl Audio {
    pub fn start(&mut self, runner: &Runner) {
        if matches!(self, Self::NotStarted) {
            *self = match sound::open(&runner.game.assets) {
                Ok(speakers) => Self::Open(Box::new(speakers)),
                Err(error) => Self::Silent {
                    warning: Some(format!("warning: there is no sound: {error:#}")),
                    library: Library::new(&runner.game.assets),
                },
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
        let effects: Vec<_> = sounds.try_iter().collect();
        let Self::Silent { warning, library } = self else { return };
        let music = game.engine.resource::<Music>().map(|music| &music.0.name);
        let loops = game.engine.query::<&SoundLoop>().map(|sound| &sound.name);
        let names = effects.iter().map(|sound| &sound.name).chain(music).chain(loops);
        for name in names.filter(|name| !name.is_empty()) {
            library.get(name);
            if let Some(warning) = warning.take() {
                crate::host::print_warning(&warning);
            }
        }
        for warning in library.warnings.drain(..) {
            game.notices.warn(warning);
        }
    }

    pub fn reload_changed(&mut self) {
        match self {
            Self::NotStarted => {}
            Self::Open(speakers) => speakers.reload_changed(),
            Self::Silent { library, .. } => library.reload_changed(),
        }
    }
}
