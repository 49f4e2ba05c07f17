//! Starts a voice for each effect, and keeps the voices of music and loops in step with the world.

use std::sync::Arc;
use std::time::Duration;

use kira::backend::Backend;
use kira::sound::PlaybackState;
use kira::sound::static_sound::{StaticSoundData, StaticSoundHandle};
use kira::{AudioManager, Decibels, Tween};
use venus_2d::prelude::*;
use venus_2d::{Music, PlaySound, SoundLoop, Viewport, Volumes};

use super::library::{Library, Lookup};

/// How far a sound at the edge of the view is panned. All the way is unpleasant in headphones.
const MAX_PANNING: f32 = 0.8;

/// The seconds in which a loop starts and stops, so that it doesn't click.
const LOOP_FADE: f32 = 0.05;

#[derive(Clone, Copy, PartialEq)]
enum Owner {
    /// An effect plays to its end.
    Nobody,
    Music,
    Entity(EntityId),
}

/// What the game wants of a voice.
#[derive(Clone)]
struct Cue {
    owner: Owner,
    sound: PlaySound,
    looping: bool,
    fade: f32,
}

/// What kira receives for a voice.
#[derive(Clone, Copy, PartialEq)]
struct Mix {
    volume: Decibels,
    panning: f32,
    rate: f64,
}

struct Playing {
    handle: StaticSoundHandle,
    data: StaticSoundData,
    mix: Mix,
}

struct Voice {
    cue: Cue,
    is_wanted: bool,
    /// How far it has faded in, from 0 to 1.
    level: f32,
    playing: Option<Playing>,
}

pub struct Mixer<B: Backend> {
    pub(super) manager: AudioManager<B>,
    library: Library,
    voices: Vec<Voice>,
}

impl<B: Backend> Mixer<B> {
    pub fn new(manager: AudioManager<B>, assets: &Assets) -> Self {
        Self { manager, library: Library::new(assets), voices: Vec::new() }
    }

    /// The sound starts in the next [`update`](Self::update).
    pub fn play(&mut self, sound: PlaySound) {
        let cue = Cue { owner: Owner::Nobody, sound, looping: false, fade: 0.0 };
        self.voices.push(Voice { cue, is_wanted: true, level: 1.0, playing: None });
    }

    pub fn update(&mut self, engine: &Engine, view: Viewport, seconds: f32) {
        self.follow(engine, view);
        let default = Volumes::default();
        let volumes = engine.resource::<Volumes>().unwrap_or(&default);
        self.voices.retain_mut(|voice| {
            let step = if voice.cue.fade > 0.0 { seconds / voice.cue.fade } else { 1.0 };
            if voice.playing.is_some() || !voice.is_wanted || step == 1.0 {
                let step = if voice.is_wanted { step } else { -step };
                voice.level = (voice.level + step).clamp(0.0, 1.0);
            }
            let mix = voice.mix(view, volumes);
            let is_alive = (voice.is_wanted || voice.level > 0.0)
                && voice.sound(mix, &mut self.manager, &mut self.library);
            if !is_alive {
                voice.stop();
            }
            is_alive
        });
    }

    /// Silences everything, or stops doing so.
    pub fn set_muted(&mut self, is_muted: bool) {
        let volume = if is_muted { Decibels::SILENCE } else { Decibels::IDENTITY };
        self.manager.main_track().set_volume(volume, glide());
    }

    pub fn reload_changed(&mut self) {
        self.library.reload_changed();
    }

    pub fn take_warnings(&mut self) -> Vec<String> {
        std::mem::take(&mut self.library.warnings)
    }

    /// Makes the wanted voices those of the world's music and loops.
    fn follow(&mut self, engine: &Engine, view: Viewport) {
        let music = engine.resource::<Music>().map(|music| music.0.clone()).unwrap_or_default();
        for voice in &mut self.voices {
            voice.is_wanted = voice.cue.owner == Owner::Nobody;
            if voice.cue.owner == Owner::Music {
                voice.cue.fade = music.fade;
            }
        }
        let sound = PlaySound::new(&music.name).with_volume(music.volume).in_group("music");
        self.want(Cue { owner: Owner::Music, sound, looping: music.looping, fade: music.fade });
        for (id, source, transform) in engine.query::<(EntityId, &SoundLoop, Option<&Transform>)>()
        {
            let mut sound = PlaySound::new(&source.name).in_group(&source.group);
            (sound.volume, sound.pitch) = (source.volume, source.pitch);
            sound.position = transform.map(|_| Transform::in_world(engine, id).position);
            // A level may have more loops than there are voices, so those out of earshot get none.
            if placement(sound.position, view).0 > 0.0 {
                self.want(Cue { owner: Owner::Entity(id), sound, looping: true, fade: LOOP_FADE });
            }
        }
    }

    fn want(&mut self, cue: Cue) {
        let is_same = |voice: &&mut Voice| {
            (voice.cue.owner, &voice.cue.sound.name, voice.cue.looping)
                == (cue.owner, &cue.sound.name, cue.looping)
        };
        match self.voices.iter_mut().find(is_same) {
            Some(voice) => (voice.cue, voice.is_wanted) = (cue, true),
            None if cue.sound.name.is_empty() => {}
            None => self.voices.push(Voice { cue, is_wanted: true, level: 0.0, playing: None }),
        }
    }
}

impl Voice {
    fn mix(&self, view: Viewport, volumes: &Volumes) -> Mix {
        let sound = &self.cue.sound;
        let (nearness, panning) = placement(sound.position, view);
        // The square root keeps the power of a cross-fade even.
        let amplitude = sound.volume
            * self.level.sqrt()
            * nearness
            * volumes.get(&sound.group)
            * volumes.get("master");
        #[allow(clippy::disallowed_methods, reason = "sound never enters the world")]
        let volume = 20.0 * amplitude.log10();
        // Unlike `clamp`, `max` also replaces a NaN.
        let within = |value: f32, min: f32, max: f32| value.max(min).min(max);
        Mix {
            volume: Decibels(within(volume, Decibels::SILENCE.0, 40.0)),
            panning,
            rate: within(sound.pitch, 1.0 / 64.0, 64.0).into(),
        }
    }

    /// Starts or adjusts the sound, and returns false if the voice is done.
    fn sound(
        &mut self,
        mix: Mix,
        manager: &mut AudioManager<impl Backend>,
        library: &mut Library,
    ) -> bool {
        let is_effect = self.cue.owner == Owner::Nobody;
        let data = match library.get(&self.cue.sound.name) {
            Lookup::Ready(data) => data,
            Lookup::Decoding => return true,
            Lookup::Missing => return !is_effect,
        };
        match &mut self.playing {
            // Music that has ended keeps its voice, so that it doesn't start again.
            Some(playing) if playing.handle.state() == PlaybackState::Stopped => return !is_effect,
            Some(playing) if is_effect || Arc::ptr_eq(&playing.data.frames, &data.frames) => {
                if std::mem::replace(&mut playing.mix, mix) != mix {
                    playing.handle.set_volume(mix.volume, glide());
                    playing.handle.set_panning(mix.panning, glide());
                    playing.handle.set_playback_rate(mix.rate, glide());
                }
                return true;
            }
            // It hasn't started, or its file was reloaded.
            _ => self.stop(),
        }
        let mut data = data.volume(mix.volume).panning(mix.panning).playback_rate(mix.rate);
        if self.cue.looping {
            data = data.loop_region(..);
        }
        // If all voices are taken, an effect is dropped, and a loop tries again in the next frame.
        self.playing = manager.play(data.clone()).ok().map(|handle| Playing { handle, data, mix });
        self.playing.is_some() || !is_effect
    }

    fn stop(&mut self) {
        if let Some(mut playing) = self.playing.take() {
            playing.handle.stop(glide());
        }
    }
}

/// Returns the factor of a sound's amplitude, and its panning. A sound is at full volume within the
/// view, and fades to silence at twice that distance from its centre.
fn placement(position: Option<Vec2>, view: Viewport) -> (f32, f32) {
    let offset = position.map(|position| (position - view.center) / (view.area().size() / 2.0));
    let offset = offset.filter(|offset| !offset.is_nan()).unwrap_or_default();
    ((2.0 - offset.abs().max_element()).clamp(0.0, 1.0), offset.x.clamp(-1.0, 1.0) * MAX_PANNING)
}

/// Smooths a change over about one frame.
fn glide() -> Tween {
    Tween { duration: Duration::from_millis(15), ..Tween::default() }
}
