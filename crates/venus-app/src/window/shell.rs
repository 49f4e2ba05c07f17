//! The open window with its devices: what a frame does, and when the next one is due.

use std::sync::Arc;
use std::time::Duration;

use venus_2d::prelude::*;
use web_time::Instant;
use winit::event_loop::{ActiveEventLoop, ControlFlow};
use winit::window::{Fullscreen, Window};

use super::Options;
use super::audio::Audio;
use crate::host;
use crate::input::{TouchControls, Wheel};
use crate::layout::{Layout, WindowSettings};
use crate::overlay::Stats;
use crate::render::{Presented, Surface};
use crate::runner::Runner;

/// How often files and settings are checked for changes, and a hidden window for being back.
const POLL_INTERVAL: Duration = Duration::from_millis(250);

/// A window whose frame takes longer than this to come is hidden, and not just slow.
const MAX_FRAME_WAIT: Duration = Duration::from_secs(1);

/// A game that others wait for runs its ticks without a frame that takes longer than this to come.
const MAX_TICK_WAIT: Duration = Duration::from_millis(100);

/// Where the display sets no pace, as a virtual one doesn't, this keeps the loop from spinning.
const MAX_FRAME_RATE: u32 = 500;
/// At a lower rate, a frame would need more ticks than it may run.
const MIN_FRAME_RATE: u32 = 10;

/// How often in a row the graphics card may fail before the game ends. A reset takes some seconds.
const MAX_LOSSES: u32 = 40;

pub struct Shell {
    pub runner: Runner,
    pub audio: Audio,
    pub touch: TouchControls,
    pub wheel: Wheel,
    /// The mouse position, in the draw list's pixels.
    pub cursor: Vec2,
    pub is_occluded: bool,
    #[cfg(any(feature = "gamepads", not(target_os = "linux")))]
    gamepads: Option<crate::input::Gamepads>,
    surface: Option<Surface>,
    window: Arc<Window>,
    stats: Option<Stats>,
    losses: u32,
    is_hidden: bool,
    is_fullscreen: bool,
    is_typing: bool,
    /// When the frame that hasn't come yet was asked for.
    asked_at: Option<Instant>,
    last_frame: Instant,
    next_frame: Instant,
    next_poll: Instant,
}

impl Shell {
    pub fn open(events: &ActiveEventLoop, mut runner: Runner, options: Options) -> Result<Self> {
        let attributes = host::window_attributes(options.size.into()).with_title(options.title);
        let window = events.create_window(attributes);
        let window = Arc::new(window.map_err(|error| anyhow!("can't open a window: {error}"))?);
        let surface = Surface::open(&window, events.owned_display_handle(), &runner.game.assets)?;
        let mut audio = Audio::NotStarted;
        if host::IS_BROWSER {
            // Like sound, full screen needs a gesture.
            runner.game.engine.resource_mut::<WindowSettings>()?.fullscreen = false;
        } else {
            audio.start(&runner);
        }
        let now = Instant::now();
        Ok(Self {
            audio,
            touch: options.touch,
            wheel: Wheel::default(),
            cursor: Vec2::ZERO,
            is_occluded: false,
            #[cfg(any(feature = "gamepads", not(target_os = "linux")))]
            gamepads: crate::input::Gamepads::open(&mut runner.game.devices)
                .inspect_err(|error| host::print_warning(&format!("warning: no gamepads: {error}")))
                .ok(),
            runner,
            surface: Some(surface),
            window,
            stats: None,
            losses: 0,
            is_hidden: false,
            is_fullscreen: false,
            is_typing: false,
            asked_at: None,
            last_frame: now,
            next_frame: now,
            next_poll: now,
        })
    }

    /// Asks for the next frame if it is due, and otherwise sleeps until it is.
    pub fn wait(&mut self, events: &ActiveEventLoop) -> Result<()> {
        let now = Instant::now();
        if now < self.next_frame {
            events.set_control_flow(ControlFlow::WaitUntil(self.next_frame));
            return Ok(());
        }
        self.check_visibility()?;
        let keeps_running = self.runner.must_keep_running();
        let tick = Duration::from_secs_f32(self.runner.game.dt);
        let interval = if keeps_running { tick } else { POLL_INTERVAL };
        let is_starved = self.asked_at.is_some_and(|at| now - at >= MAX_TICK_WAIT);
        if keeps_running && (self.is_hidden || is_starved) {
            self.update(now)?;
        }
        if self.is_hidden {
            while self.runner.sounds.try_recv().is_ok() {}
            self.next_frame = now + interval;
        }
        if !self.is_hidden || self.asked_at.is_some() {
            self.asked_at.get_or_insert(now);
            self.window.request_redraw();
        }
        let wake = if self.is_hidden { self.next_frame } else { now + interval };
        events.set_control_flow(ControlFlow::WaitUntil(wake));
        Ok(())
    }

    pub fn check_visibility(&mut self) -> Result<()> {
        // Asking for this is a round trip under X11, so a window that has the focus doesn't.
        let is_minimized = || !self.window.has_focus() && self.window.is_minimized() == Some(true);
        // Wayland never says that a window is hidden, but stops giving it frames.
        let gets_no_frames = self.asked_at.is_some_and(|at| at.elapsed() >= MAX_FRAME_WAIT);
        let is_hidden = self.is_occluded
            || gets_no_frames
            || self.size().min_element() == 0.0
            || is_minimized();
        if std::mem::replace(&mut self.is_hidden, is_hidden) == is_hidden {
            return Ok(());
        }
        if let Some(speakers) = self.audio.speakers() {
            speakers.set_muted(is_hidden);
        }
        // The time in hiding doesn't count.
        (self.last_frame, self.next_frame) = (Instant::now(), Instant::now());
        if is_hidden { self.store() } else { Ok(()) }
    }

    pub fn store(&mut self) -> Result<()> {
        let stored = self.runner.store();
        self.runner.game.tolerate(stored)
    }

    pub fn frame(&mut self, events: &ActiveEventLoop) -> Result<()> {
        if self.asked_at.take().is_some() && self.is_hidden {
            self.check_visibility()?;
        }
        if self.is_hidden || self.size().min_element() == 0.0 {
            return Ok(());
        }
        let now = Instant::now();
        if now >= self.next_poll {
            self.next_poll = now + POLL_INTERVAL;
            self.poll_changes()?;
        }
        self.runner.game.list.pixel_scale = self.layout()?.scale();
        self.update(now)?;
        self.runner.draw()?;
        self.draw_overlays();
        self.audio.update(&mut self.runner);
        let settings = self.apply_settings()?;

        let rate = settings.frame_cap.unwrap_or(u32::MAX).clamp(MIN_FRAME_RATE, MAX_FRAME_RATE);
        // Counting from the previous deadline keeps the mean rate, though each wake-up is late.
        self.next_frame = (self.next_frame + Duration::from_secs(1) / rate)
            .clamp(now, now + Duration::from_secs(1) / rate);
        // While a window is dragged, Windows delivers frames, but never calls `wait`.
        if cfg!(windows) && self.runner.must_keep_running() && settings.frame_cap.is_none() {
            self.window.request_redraw();
        }
        self.present(events, settings)
    }

    fn update(&mut self, now: Instant) -> Result<()> {
        let game = &mut self.runner.game;
        #[cfg(any(feature = "gamepads", not(target_os = "linux")))]
        if let Some(gamepads) = &mut self.gamepads {
            gamepads.poll(&mut game.devices);
        }
        game.devices.pointer = game.list.view().to_world(self.cursor);
        if self.take_own_key(Key::F3) {
            self.stats = self.stats.is_none().then(Stats::default);
            self.runner.game.engine.set_timing(self.stats.is_some());
        }
        if self.take_own_key(Key::F11) {
            self.runner.game.engine.resource_mut::<WindowSettings>()?.fullscreen ^= true;
        }
        let elapsed = now.saturating_duration_since(std::mem::replace(&mut self.last_frame, now));
        self.runner.update(elapsed.as_secs_f32())
    }

    /// Takes a press of one of the app's keys, unless the game has bound that key to an action.
    fn take_own_key(&mut self, key: Key) -> bool {
        let game = &mut self.runner.game;
        let is_bound = Bindings::of(&game.engine, 0)
            .is_ok_and(|mut actions| actions.any(|(_, keys)| keys.contains(&key)));
        !is_bound && game.devices.take_press(key)
    }

    fn poll_changes(&mut self) -> Result<()> {
        // A canvas may leave full screen without changing its size.
        if host::IS_BROWSER {
            self.follow_fullscreen()?;
        }
        self.runner.reload_changed();
        if let Some(surface) = &mut self.surface {
            surface.renderer.reload_changed();
        }
        self.audio.reload_changed();
        let stored = self.runner.game.store_settings();
        self.runner.game.tolerate(stored)
    }

    fn draw_overlays(&mut self) {
        let game = &mut self.runner.game;
        if self.touch.is_shown && !game.devices.is_captured() {
            self.touch.draw(&mut game.list);
        }
        if let (Some(stats), Some(surface)) = (&mut self.stats, &self.surface) {
            stats.add_frame(&mut game.engine, game.frame_seconds, surface.renderer.counts());
            stats.draw(&mut game.list);
        }
        game.notices.draw(&game.online_status(), &mut game.list);
    }

    fn apply_settings(&mut self) -> Result<WindowSettings> {
        let game = &self.runner.game;
        let settings = *game.engine.resource::<WindowSettings>()?;
        if std::mem::replace(&mut self.is_fullscreen, settings.fullscreen) != settings.fullscreen {
            self.window.set_fullscreen(settings.fullscreen.then_some(Fullscreen::Borderless(None)));
        }
        let is_typing = game.devices.text().is_some();
        if std::mem::replace(&mut self.is_typing, is_typing) != is_typing {
            self.window.set_ime_allowed(is_typing);
        }
        Ok(settings)
    }

    /// The player can leave full screen without the game, as with Escape in a browser.
    pub fn follow_fullscreen(&mut self) -> Result<()> {
        let is_fullscreen = self.window.fullscreen().is_some();
        if std::mem::replace(&mut self.is_fullscreen, is_fullscreen) != is_fullscreen {
            self.runner.game.engine.resource_mut::<WindowSettings>()?.fullscreen = is_fullscreen;
        }
        Ok(())
    }

    fn present(&mut self, events: &ActiveEventLoop, settings: WindowSettings) -> Result<()> {
        let (size, game) = (self.size(), &mut self.runner.game);
        let open = || Surface::open(&self.window, events.owned_display_handle(), &game.assets);
        let presented = match self.surface.take().map_or_else(open, Ok) {
            Ok(surface) => {
                let surface = self.surface.insert(surface);
                let presented = surface.present(&game.list, size, settings.scaling);
                for warning in surface.renderer.take_warnings() {
                    game.notices.warn(warning);
                }
                presented
            }
            Err(error) => Presented::Lost(format!("{error:#}")),
        };
        match presented {
            Presented::Shown => self.losses = 0,
            Presented::Skipped => self.next_frame += Duration::from_secs_f32(game.dt),
            Presented::Lost(reason) => {
                self.losses += 1;
                ensure!(self.losses <= MAX_LOSSES, "the graphics card keeps failing: {reason}");
                self.surface = None;
                self.next_frame += POLL_INTERVAL;
            }
        }
        Ok(())
    }

    fn size(&self) -> Vec2 {
        <[f32; 2]>::from(self.window.inner_size()).into()
    }

    pub fn layout(&self) -> Result<Layout> {
        let game = &self.runner.game;
        let scaling = game.engine.resource::<WindowSettings>()?.scaling;
        Ok(Layout::new(game.list.view().size, self.size(), scaling))
    }
}
