//! What a game says about sound. It needs no device: a back end, such as venus-app, plays it.
//!
//! An effect is an event, which a rerun of its tick doesn't deliver to the back end again. Music and
//! loops are saved state, which the back end follows, so a load or an undo brings back the right ones.
//! Nothing flows the other way, so the game can't depend on a device.

use std::collections::BTreeMap;

use glam::Vec2;
use serde::{Deserialize, Serialize};
use venus_ecs::on_event;
use venus_ecs::prelude::*;

use crate::builders::builders;

const EFFECTS: &str = "effects";

/// The event that plays a sound effect once.
///
/// ```
/// # use venus_2d::{PlaySound, prelude::*};
/// # let mut engine = Engine::new();
/// engine.emit(PlaySound::new("coin").with_pitch(1.5).at(vec2(40.0, 8.0)))?;
/// # venus_ecs::anyhow::Ok(())
/// ```
#[doc(alias("audio", "sfx"))]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct PlaySound {
    /// The sound's name. `"coin"` is the asset `sounds/coin.ogg` or `sounds/coin.wav`. A name with
    /// one of those extensions is the asset's whole path.
    pub name: String,
    /// The factor of its amplitude, which is 1 by default.
    pub volume: f32,
    /// The factor of its speed and pitch. It is 1 by default, and 2 is an octave higher.
    #[doc(alias = "speed")]
    pub pitch: f32,
    /// Its group in [`Volumes`], which is `"effects"` by default.
    pub group: String,
    /// Its position in the world. If it has one, it is panned, and fades outside the view.
    pub position: Option<Vec2>,
}

builders!(PlaySound {
    with_volume => volume: f32,
    with_pitch => pitch: f32,
});

impl Default for PlaySound {
    fn default() -> Self {
        Self::new("")
    }
}

impl PlaySound {
    /// Creates the event for the sound with this [name](Self::name).
    pub fn new(name: &str) -> Self {
        Self { name: name.into(), volume: 1.0, pitch: 1.0, group: EFFECTS.into(), position: None }
    }

    /// Gives the sound a [position](Self::position) in the world.
    #[must_use]
    pub fn at(self, position: Vec2) -> Self {
        Self { position: Some(position), ..self }
    }

    /// Puts the sound in another [group](Self::group).
    #[must_use]
    pub fn in_group(self, group: &str) -> Self {
        Self { group: group.into(), ..self }
    }
}

/// A sound that loops for as long as its entity has this component. If the entity has a
/// [`Transform`](crate::Transform), the sound is panned, and fades outside the view.
#[doc(alias("AudioSource", "emitter"))]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Component)]
#[component(save = "2d:sound-loop")]
#[serde(default)]
#[non_exhaustive]
pub struct SoundLoop {
    /// The sound's name, as in [`PlaySound::name`]. An empty one is silence.
    #[component(picker = "sound")]
    pub name: String,
    /// The factor of its amplitude, which is 1 by default.
    pub volume: f32,
    /// The factor of its speed and pitch, which is 1 by default.
    pub pitch: f32,
    /// Its group in [`Volumes`], which is `"effects"` by default.
    pub group: String,
}

builders!(SoundLoop {
    with_volume => volume: f32,
    with_pitch => pitch: f32,
});

impl Default for SoundLoop {
    fn default() -> Self {
        Self::new("")
    }
}

impl SoundLoop {
    /// Creates a loop of the sound with this [name](PlaySound::name).
    pub fn new(name: &str) -> Self {
        Self { name: name.into(), volume: 1.0, pitch: 1.0, group: EFFECTS.into() }
    }

    /// Puts the sound in another [group](Self::group).
    #[must_use]
    pub fn in_group(self, group: &str) -> Self {
        Self { group: group.into(), ..self }
    }
}

/// The event that changes the music, with a cross-fade. Music that is already playing goes on. It
/// needs the [`Sounds`] plugin.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Component)]
#[serde(default)]
#[non_exhaustive]
pub struct PlayMusic {
    /// The music's name, as in [`PlaySound::name`]. An empty one is silence.
    #[component(picker = "sound")]
    pub name: String,
    /// The factor of its amplitude, which is 1 by default. Its group in [`Volumes`] is `"music"`.
    pub volume: f32,
    /// The length of the cross-fade in seconds, which is 1 by default.
    pub fade: f32,
    /// Whether it starts again at its end, as it does by default.
    pub looping: bool,
}

builders!(PlayMusic {
    with_volume => volume: f32,
    with_fade => fade: f32,
    with_looping => looping: bool,
});

impl Default for PlayMusic {
    fn default() -> Self {
        Self::silence()
    }
}

impl PlayMusic {
    /// Creates the event for the music with this [name](PlaySound::name).
    pub fn new(name: &str) -> Self {
        Self { name: name.into(), volume: 1.0, fade: 1.0, looping: true }
    }

    /// Creates the event that fades the music out.
    #[doc(alias = "stop")]
    pub fn silence() -> Self {
        Self::new("")
    }
}

/// The resource that holds the last [`PlayMusic`], so that a save remembers it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, Component)]
#[component(save = "2d:music", hints(resource), nested(PlayMusic))]
pub struct Music(pub PlayMusic);

/// The [setting](Engine::insert_setting) that holds the player's volume for each group of sounds.
#[doc(alias("mixer", "bus"))]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, Component)]
#[component(transient)]
pub struct Volumes(BTreeMap<String, f32>);

impl Volumes {
    /// Returns a group's volume, from 0 to 1. It is 1 until it is set. The built-in groups are
    /// `"effects"` and `"music"`, and `"master"` applies to all sounds.
    pub fn get(&self, group: &str) -> f32 {
        self.0.get(group).map_or(1.0, |volume| volume.clamp(0.0, 1.0))
    }

    /// Sets a group's volume, which is kept within 0 to 1.
    pub fn set(&mut self, group: &str, volume: f32) {
        self.0.insert(group.into(), if volume > 0.0 { volume.min(1.0) } else { 0.0 });
    }
}

/// The plugin that keeps the [`Music`] in the world, through its subsystem `"music"`. It also lets
/// timers and recordings hold [`PlaySound`] and [`PlayMusic`].
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Sounds;

impl Sounds {
    /// Creates the plugin, which has no settings.
    pub fn new() -> Self {
        Self
    }
}

impl Plugin for Sounds {
    fn build(self, engine: &mut Engine) -> Result<()> {
        engine.insert_resource(Music::default());
        engine.register_event::<PlaySound>("2d:play-sound")?;
        engine.register_event::<PlayMusic>("2d:play-music")?;
        Ok(engine.add_subsystem(on_event("music", |music: &PlayMusic, _, tick| {
            tick.resource_mut::<Music>()?.0 = music.clone();
            Ok(())
        }))?)
    }
}
