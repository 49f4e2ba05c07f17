//! What a game's own code can reach: the engine, the devices, the picture and the loop's hooks.

mod autosave;
#[cfg_attr(not(feature = "net"), path = "game/online/absent.rs")]
mod online;
mod saves;
mod settings;

pub use autosave::RECOVERY_SLOT;
pub use online::FLAGS as ONLINE_FLAGS;
#[cfg(feature = "net")]
pub use online::Online;
use venus_2d::Volumes;
use venus_2d::prelude::*;

use crate::editor::EditorSetup;
use crate::flags::Flags;
use crate::host;
use crate::layout::WindowSettings;
use crate::overlay::Notices;
use crate::storage::Store;

pub type Hook<T = ()> = Box<dyn FnMut(&mut Game) -> Result<T>>;

#[derive(Default)]
pub struct Hooks {
    pub frame: Vec<Hook>,
    pub draw: Vec<Hook>,
    pub tick: Option<Hook>,
    pub driver: Option<Hook<f32>>,
    pub editor: EditorSetup,
}

/// A running game, which [`App::run`](crate::App::run) hands to your set-up function and to each hook.
///
/// A frame takes these steps:
///
/// 1. The devices' input arrives, and changed assets are reloaded.
/// 2. The list is cleared, and the [`on_frame`](Self::on_frame) hooks run.
/// 3. The ticks that are due run, each through [`on_tick`](Self::on_tick) if it is set.
/// 4. The engine's drawers fill the list, and the [`on_draw`](Self::on_draw) hooks add to it.
/// 5. The list is shown, and the ticks' sounds are played.
///
/// In a window, a hook's error is shown as a warning. Without one, it ends the run.
#[non_exhaustive]
pub struct Game {
    /// The engine. Add to it, and don't replace it.
    pub engine: Engine,
    /// The state of the keyboard, the mouse, gamepads and touch controls.
    pub devices: Devices,
    /// The picture of the present frame. Set its `background` and `lens` here.
    pub list: DrawList,
    /// The source of images and sounds. Set-up may replace it.
    pub assets: Assets,
    /// The command line.
    pub flags: Flags,
    /// The number of players at this machine, which is 1 by default. Each has their own gamepad. In a
    /// room, ask the session for its `local_players`.
    pub players: u8,
    /// Whether ticks are held back. Frames and their hooks go on, and so does a game in a room.
    pub is_paused: bool,
    pub(crate) dt: f32,
    pub(crate) frame_seconds: f32,
    pub(crate) is_quitting: bool,
    pub(crate) has_lost_focus: bool,
    pub(crate) hooks: Hooks,
    pub(crate) notices: Notices,
    pub(crate) saves: saves::Saves,
    online: online::OnlineState,
}

/// # The loop
impl Game {
    pub(crate) fn new(assets: Assets, flags: Flags, view: Vec2, dt: f32, store: Store) -> Self {
        let mut engine = Engine::new();
        engine.insert_setting(Bindings::default());
        engine.insert_setting(Volumes::default());
        engine.insert_setting(WindowSettings::default());
        let mut notices = Notices::default();
        Self {
            engine,
            devices: Devices::new(),
            list: DrawList::new(view),
            assets,
            flags,
            players: 1,
            is_paused: false,
            dt,
            frame_seconds: 0.0,
            is_quitting: false,
            has_lost_focus: false,
            hooks: Hooks::default(),
            saves: saves::Saves::open(store, &mut notices),
            notices,
            online: Default::default(),
        }
    }

    /// Adds a hook that runs in each frame, before its ticks. Use it for keys that aren't part of
    /// play, such as a quick save, and for menus.
    pub fn on_frame(&mut self, hook: impl FnMut(&mut Self) -> Result<()> + 'static) {
        self.hooks.frame.push(Box::new(hook));
    }

    /// Adds a hook that draws on the [`list`](Self::list), after the engine's drawers.
    pub fn on_draw(&mut self, hook: impl FnMut(&mut Self) -> Result<()> + 'static) {
        self.hooks.draw.push(Box::new(hook));
    }

    /// Sets what happens when a tick is due, in place of [`step`](Self::step). Use it to let a bot
    /// play, or to rewind. It isn't called during a replay.
    ///
    /// ```
    /// # use venus_app::prelude::*;
    /// # App::new("demo").arguments(["--headless"]).run(|game| {
    /// game.engine.start_history(16 << 20);
    /// game.on_tick(|game| {
    ///     let is_rewinding = game.devices.is_down(Key::R) && game.engine.undo();
    ///     if is_rewinding { Ok(()) } else { game.step() }
    /// });
    /// # Ok(()) })?;
    /// # venus_ecs::anyhow::Ok(())
    /// ```
    pub fn on_tick(&mut self, hook: impl FnMut(&mut Self) -> Result<()> + 'static) {
        self.hooks.tick = Some(Box::new(hook));
    }

    /// Hands the clock to `driver`, such as a network session. In each frame it runs as many ticks as
    /// it sees fit, and returns how much of the next one has passed, from 0 to 1.
    ///
    /// Its error ends the game. It is also called while the window is hidden, and without a window it
    /// is called until it [quits](Self::quit).
    pub fn drive(&mut self, driver: impl FnMut(&mut Self) -> Result<f32> + 'static) {
        self.hooks.driver = Some(Box::new(driver));
    }

    /// Changes the settings of the editor that `--edit` and `--attach` start.
    #[cfg(all(feature = "editor", not(target_family = "wasm")))]
    pub fn configure_editor(
        &mut self,
        configure: impl FnOnce(venus_editor::Editor) -> venus_editor::Editor + 'static,
    ) {
        self.hooks.editor.0 = Some(Box::new(configure));
    }

    /// Sends the players' input to the engine, if it has [`Controls`], and runs one tick.
    ///
    /// # Errors
    ///
    /// Returns the tick's errors.
    pub fn step(&mut self) -> Result<()> {
        if Pad::of(&self.engine, 0).is_ok() {
            self.devices.feed(&mut self.engine, self.players)?;
            self.note_input()?;
        }
        Ok(self.engine.step(self.dt)?)
    }

    /// Returns the length of a tick, in seconds.
    pub fn dt(&self) -> f32 {
        self.dt
    }

    /// Returns the seconds since the previous frame. Without a window or a room, each frame is one tick long.
    pub fn frame_seconds(&self) -> f32 {
        self.frame_seconds
    }

    /// Returns whether the player has switched to another window or tab since the previous frame's
    /// [`on_frame`](Self::on_frame) hooks. Use it to pause.
    pub fn has_lost_focus(&self) -> bool {
        self.has_lost_focus
    }

    /// Returns whether the game runs without a window.
    pub fn is_headless(&self) -> bool {
        self.flags.is_headless()
    }

    /// Ends the game after this frame. A page can't be closed, so in a browser it does nothing,
    /// except in a run without a window.
    #[doc(alias = "exit")]
    pub fn quit(&mut self) {
        self.is_quitting = self.can_quit();
    }

    /// Returns whether [`quit`](Self::quit) has an effect, so that a menu should offer it.
    pub fn can_quit(&self) -> bool {
        !host::IS_BROWSER || self.is_headless()
    }

    /// Shows a message at the bottom of the screen for some seconds, in place of the previous one.
    pub fn notify(&mut self, text: impl ToString, seconds: f32) {
        self.notices.notify(text.to_string(), seconds);
    }

    /// Prints a line to standard output, or to the browser's console, which `println!` doesn't reach.
    #[doc(alias = "log")]
    pub fn print(&self, line: impl ToString) {
        host::print_line(&line.to_string());
    }

    /// Returns whether others rely on this game's ticks and world.
    pub(crate) fn is_driven(&self) -> bool {
        self.hooks.driver.is_some() || self.is_in_room()
    }

    /// Shows an error as a warning. Without a window, nobody would see that, so it is returned.
    pub(crate) fn tolerate(&mut self, result: Result<()>) -> Result<()> {
        match result {
            Err(error) if !self.is_headless() => self.notices.warn(format!("{error:#}")),
            result => result?,
        }
        Ok(())
    }
}
