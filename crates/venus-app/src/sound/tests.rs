//! Mixes to a buffer, and checks the samples.

use std::f32::consts::TAU;

use kira::backend::{Backend, Renderer};
use kira::{AudioManager, AudioManagerSettings};
use venus_2d::prelude::*;
use venus_2d::{PlayMusic, PlaySound, SoundLoop, Sounds, Volumes};
use venus_ecs::crossbeam_channel::Receiver;

use super::mixer::Mixer;

const RATE: u32 = 8000;
const FRAME: f32 = 0.02;

struct Buffer(Option<Renderer>);

impl Backend for Buffer {
    type Settings = ();
    type Error = ();

    fn setup((): (), _: usize) -> Result<(Self, u32), ()> {
        Ok((Self(None), RATE))
    }

    fn start(&mut self, renderer: Renderer) -> Result<(), ()> {
        self.0 = Some(renderer);
        Ok(())
    }
}

/// A sine with an amplitude of 0.25.
fn wav(hertz: f32, seconds: f32) -> Vec<u8> {
    let samples = (0..(seconds * RATE as f32) as u32).flat_map(|at| {
        let turn =
            Transform::default().with_rotation(TAU * (hertz * at as f32 / RATE as f32).fract());
        ((turn.direction().y * 8192.0) as i16).to_le_bytes()
    });
    let samples: Vec<u8> = samples.collect();
    let length = samples.len() as u32;
    let format = [16, 0x1_0001, RATE, 2 * RATE, 0x10_0002].map(u32::to_le_bytes);
    let parts: [&[u8]; 7] = [
        b"RIFF",
        &(36 + length).to_le_bytes(),
        b"WAVEfmt ",
        format.as_flattened(),
        b"data",
        &length.to_le_bytes(),
        &samples,
    ];
    parts.concat()
}

struct Rig {
    engine: Engine,
    mixer: Mixer<Buffer>,
    sounds: Receiver<PlaySound>,
}

/// Stereo samples.
struct Heard(Vec<[f32; 2]>);

impl Heard {
    /// The amplitude of this frequency in each channel, in percent of the test sounds' own.
    fn at(&self, hertz: f32) -> [i32; 2] {
        [0, 1].map(|channel| {
            let terms = self.0.iter().enumerate().map(|(at, frame)| {
                let angle = TAU * (hertz * at as f32 / RATE as f32).fract();
                Transform::default().with_rotation(angle).direction() * frame[channel]
            });
            (terms.sum::<Vec2>().length() * 2.0 / self.0.len() as f32 * 400.0).round() as i32
        })
    }

    fn is_silent(&self) -> bool {
        self.0.as_flattened().iter().all(|&sample| sample == 0.0)
    }
}

impl Rig {
    fn new() -> Self {
        Self::with(
            Assets::new()
                .with("sounds/beep.wav", wav(500.0, 0.2))
                .with("sounds/low.wav", wav(200.0, 0.5))
                .with("sounds/high.wav", wav(800.0, 0.5))
                .with("sounds/long.wav", wav(800.0, 20.0))
                .with("music/tone.ogg", include_bytes!("tone.ogg").as_slice())
                .with("sounds/text.wav", b"no sound".as_slice()),
        )
    }

    fn with(assets: Assets) -> Self {
        let mut engine = Engine::new();
        engine.add_plugin(Sounds::new()).unwrap();
        engine.insert_setting(Volumes::default());
        let manager = AudioManager::new(AudioManagerSettings::default()).unwrap();
        Self { sounds: engine.subscribe(), engine, mixer: Mixer::new(manager, &assets) }
    }

    fn listen(&mut self, seconds: f32) -> Heard {
        let mut heard = Vec::new();
        for _ in 0..(seconds / FRAME).round() as u32 {
            for sound in self.sounds.try_iter() {
                self.mixer.play(sound);
            }
            self.mixer.update(&self.engine, DrawList::new(vec2(200.0, 100.0)).view(), FRAME);
            let mut frames = vec![[0.0; 2]; (FRAME * RATE as f32).round() as usize];
            let renderer = self.mixer.manager.backend_mut().0.as_mut().unwrap();
            renderer.on_start_processing();
            renderer.process(frames.as_flattened_mut(), 2);
            heard.extend(frames);
        }
        Heard(heard)
    }

    /// Waits for fades and glides to end, and then listens.
    fn settled(&mut self) -> Heard {
        self.listen(0.3);
        self.listen(0.1)
    }

    fn effect(&mut self, sound: PlaySound) -> Heard {
        self.engine.emit(sound).unwrap();
        let heard = self.listen(0.1);
        self.listen(0.5);
        heard
    }
}

#[test]
fn an_effect_plays_once_with_its_volume_and_pitch_from_wav_or_ogg() {
    let mut rig = Rig::new();
    assert!(rig.listen(0.1).is_silent());
    assert_eq!(rig.effect(PlaySound::new("beep")).at(500.0), [100; 2]);
    assert!(rig.listen(0.5).is_silent());
    assert_eq!(rig.effect(PlaySound::new("beep").with_volume(0.3)).at(500.0), [30; 2]);
    let higher = rig.effect(PlaySound::new("beep").with_pitch(2.0));
    assert_eq!([higher.at(500.0), higher.at(1000.0)], [[0; 2], [100; 2]]);
    let [left, right] = rig.effect(PlaySound::new("music/tone.ogg")).at(500.0);
    assert!(left == right && (185..215).contains(&left), "{left}");
    for odd in [f32::NAN, -1.0, f32::INFINITY] {
        let heard = rig
            .effect(PlaySound::new("beep").with_volume(odd).with_pitch(odd).at(Vec2::splat(odd)));
        assert!(heard.0.as_flattened().iter().all(|sample| sample.is_finite()));
    }
}

#[test]
fn a_sound_is_panned_by_its_place_in_the_view_and_fades_beyond_it() {
    let mut rig = Rig::new();
    let mut at = |x, y| rig.effect(PlaySound::new("beep").at(vec2(x, y))).at(500.0);
    assert_eq!(
        [at(100.0, 50.0), at(0.0, 50.0), at(200.0, 0.0)],
        [[100, 100], [134, 45], [45, 134]]
    );
    assert_eq!([at(100.0, 125.0), at(-100.0, 50.0)], [[50, 50], [0, 0]]);
}

#[test]
fn groups_and_the_master_volume_reach_sounds_that_are_already_playing() {
    let mut rig = Rig::new();
    rig.engine.emit(PlayMusic::new("low").with_fade(0.0)).unwrap();
    rig.engine.spawn(SoundLoop::new("high").in_group("ambience"));
    let mut with = |group, volume| {
        rig.engine.resource_mut::<Volumes>().unwrap().set(group, volume);
        let heard = rig.settled();
        [heard.at(200.0)[0], heard.at(800.0)[0]]
    };
    assert_eq!(with("effects", 0.0), [100, 100]);
    assert_eq!(with("music", 0.4), [40, 100]);
    assert_eq!(with("master", 0.5), [20, 50]);
    assert_eq!(with("ambience", 0.0), [20, 0]);
    rig.mixer.set_muted(true);
    assert!(rig.settled().is_silent());
}

#[test]
fn music_loops_cross_fades_and_follows_a_load() {
    let mut rig = Rig::new();
    let levels = |heard: Heard| [heard.at(200.0)[0], heard.at(800.0)[0]];
    rig.engine.emit(PlayMusic::new("low").with_fade(0.1)).unwrap();
    rig.listen(2.0);
    let save = rig.engine.serialize().unwrap();
    rig.engine.emit(PlayMusic::new("low")).unwrap();
    assert_eq!(levels(rig.listen(0.1)), [100, 0]);

    rig.engine.emit(PlayMusic::new("high").with_fade(2.0)).unwrap();
    rig.listen(0.96);
    let halfway = levels(rig.listen(0.1));
    assert!(halfway.iter().all(|level| (68..74).contains(level)), "{halfway:?}");
    rig.listen(1.1);
    assert_eq!(levels(rig.listen(0.1)), [0, 100]);

    rig.engine.deserialize(&save).unwrap();
    assert_eq!(levels(rig.settled()), [100, 0]);
    rig.engine.emit(PlayMusic::new("high").with_fade(0.0).with_looping(false)).unwrap();
    assert_eq!(levels(rig.settled()), [0, 100]);
    rig.listen(0.2);
    assert!(rig.listen(1.0).is_silent());
}

#[test]
fn a_loop_follows_its_entity_and_ends_with_it() {
    let mut rig = Rig::new();
    let id = rig.engine.spawn((SoundLoop::new("beep"), Transform::at(0.0, 50.0)));
    assert_eq!(rig.settled().at(500.0), [134, 45]);
    let snapshot = rig.engine.snapshot();
    rig.engine.get_mut::<Transform>(id).unwrap().position.x = 200.0;
    assert_eq!(rig.settled().at(500.0), [45, 134]);
    rig.engine.despawn(id);
    assert!(rig.settled().is_silent());
    rig.engine.restore(&snapshot);
    assert_eq!(rig.settled().at(500.0), [134, 45]);
}

#[test]
fn a_tick_that_runs_again_plays_nothing_twice() {
    let mut rig = Rig::new();
    let beeper = venus_ecs::each_tick("beeper", |_, tick| {
        tick.emit(PlaySound::new("beep"));
        Ok(())
    });
    rig.engine.add_subsystem(beeper).unwrap();
    let before = rig.engine.snapshot();
    rig.engine.set_checking(true);
    rig.engine.step(0.1).unwrap();
    rig.engine.restore(&before);
    rig.engine.rerun(|engine| engine.step(0.1)).unwrap();
    assert_eq!(rig.listen(0.1).at(500.0), [100; 2]);
}

#[test]
fn a_missing_or_broken_sound_is_silence_and_one_warning() {
    let mut rig = Rig::new();
    for name in ["bep", "text", "bep", "text"] {
        assert!(rig.effect(PlaySound::new(name)).is_silent());
    }
    let warnings = rig.mixer.take_warnings();
    assert_eq!(warnings.len(), 2, "{warnings:?}");
    assert!(warnings[0].contains("sounds/bep.ogg nor sounds/bep.wav"), "{warnings:?}");
    assert!(warnings[1].contains("sounds/text.wav isn't a mono or stereo"), "{warnings:?}");
}

#[test]
fn a_large_file_plays_once_its_thread_has_decoded_it() {
    let mut rig = Rig::new();
    rig.engine.emit(PlaySound::new("long")).unwrap();
    let has_started = (0..3000).any(|_| {
        std::thread::sleep(std::time::Duration::from_millis(10));
        !rig.listen(FRAME).is_silent()
    });
    assert!(has_started && rig.listen(0.1).at(800.0) == [100; 2]);
}

#[test]
fn a_changed_file_is_heard_and_a_broken_one_leaves_the_old_sound() {
    let folder = tempfile::tempdir().unwrap();
    let mut rig = Rig::with(Assets::folder(folder.path()));
    rig.engine.spawn(SoundLoop::new("hum.wav"));
    let mut after_writing = |bytes: &[u8]| {
        std::fs::write(folder.path().join("hum.wav"), bytes).unwrap();
        rig.mixer.reload_changed();
        let heard = rig.settled();
        (heard.at(200.0)[0], heard.at(800.0)[0], rig.mixer.take_warnings().len())
    };
    assert_eq!(after_writing(&wav(200.0, 0.5)), (100, 0, 0));
    assert_eq!(after_writing(b"RIFF"), (100, 0, 1));
    assert_eq!(after_writing(&wav(800.0, 0.1)), (0, 100, 0));
}
