//! Configures a game's loop, and starts it.

use std::mem;

use venus_2d::prelude::*;

use crate::editor;
use crate::flags::{Declared, Flags};
use crate::game::{Game, ONLINE_FLAGS};
use crate::host::{self, Place};
use crate::input::TouchControls;
use crate::layout::WindowSettings;
use crate::runner::Runner;
use crate::storage::{Store, check_name};
use crate::window;

/// By default the window is the largest whole multiple of the view that fits in this.
const MAX_DEFAULT_WINDOW: Vec2 = vec2(960.0, 720.0);

/// The settings of a game's loop, and the method that [runs](Self::run) it.
///
/// ```no_run
/// use venus_app::prelude::*;
///
/// fn main() -> Result<()> {
///     App::new("moon-miner")
///         .title("Moon Miner")
///         .view(480.0, 270.0)
///         .flag("--seed N", "the seed of the caves")
///         .run(|game| {
///             let seed = game.flags.value("--seed")?.unwrap_or(1);
///             game.engine.insert_resource(Random::new(seed));
///             Ok(())
///         })
/// }
/// ```
#[must_use]
pub struct App {
    name: String,
    title: Option<String>,
    assets: Assets,
    view: Vec2,
    window_size: Option<Vec2>,
    tick_rate: u32,
    touch: TouchControls,
    flags: Vec<Declared>,
    arguments: Option<Vec<String>>,
}

impl App {
    /// Creates an app. Its saves and settings are stored under `name`, so never change that once the
    /// game is released. It may have letters, digits, spaces, `-` and `_`.
    pub fn new(name: &str) -> Self {
        Self {
            name: name.to_owned(),
            title: None,
            assets: Assets::new(),
            view: vec2(320.0, 180.0),
            window_size: None,
            tick_rate: 60,
            touch: TouchControls::default(),
            flags: Vec::new(),
            arguments: None,
        }
    }

    /// Sets the window's title, which is the app's name by default.
    pub fn title(self, title: &str) -> Self {
        Self { title: Some(title.to_owned()), ..self }
    }

    /// Sets the source of the game's files, which is usually [`assets!()`](crate::assets!).
    pub fn assets(self, assets: Assets) -> Self {
        Self { assets, ..self }
    }

    /// Sets the size of the picture in the game's own pixels, which is 320 by 180 by default. It is
    /// enlarged to fit the window.
    #[doc(alias = "resolution")]
    pub fn view(self, width: f32, height: f32) -> Self {
        Self { view: vec2(width, height), ..self }
    }

    /// Sets the window's first size in logical pixels, which is also that of a `--screenshot`. By
    /// default it is the largest whole multiple of the view within 960 by 720.
    pub fn window_size(self, width: f32, height: f32) -> Self {
        Self { window_size: Some(vec2(width, height)), ..self }
    }

    /// Sets the number of ticks in a second, which is 60 by default.
    #[doc(alias("dt", "timestep"))]
    pub fn tick_rate(self, tick_rate: u32) -> Self {
        Self { tick_rate, ..self }
    }

    /// Gives a touch screen a stick for this axis, such as `"move"`, at the bottom left.
    pub fn touch_stick(mut self, axis: &str) -> Self {
        self.touch.stick = Some(axis.to_owned());
        self
    }

    /// Gives a touch screen one more button, for this action, at the bottom right.
    pub fn touch_button(mut self, action: &str) -> Self {
        self.touch.buttons.push(action.to_owned());
        self
    }

    /// Declares a flag, such as `"--bot"`, or `"--level FILE"` for one that takes a value. Read it from
    /// [`Game::flags`].
    pub fn flag(mut self, usage: &str, help: &str) -> Self {
        self.flags.push(Declared::new(usage, help));
        self
    }

    /// Uses these arguments in place of the command line. With `--headless`, a test can run the game.
    pub fn arguments(self, arguments: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { arguments: Some(arguments.into_iter().map(Into::into).collect()), ..self }
    }

    /// Reads the flags, calls `setup`, and runs the game until it ends. In a browser, it returns once
    /// the game has started, and shows any error on the page.
    ///
    /// # Errors
    ///
    /// Returns an error for a wrong flag, if `setup` fails, if there is no display or graphics driver,
    /// or if what is due at the end can't be written. Without a window, it also returns the first error
    /// of a tick or a hook.
    pub fn run(self, setup: impl FnOnce(&mut Game) -> Result<()>) -> Result<()> {
        host::start();
        self.try_run(setup).inspect_err(|error| host::show_failure(&format!("{error:#}")))
    }

    fn try_run(mut self, setup: impl FnOnce(&mut Game) -> Result<()>) -> Result<()> {
        self.check()?;
        let mut flags = Flags::new(mem::take(&mut self.flags), ONLINE_FLAGS);
        let arguments = self.arguments.take();
        flags
            .parse(arguments.unwrap_or_else(|| host::arguments(|name| flags.is_declared(name))))?;
        if flags.has("--help")? {
            host::print_line(&flags.usage(&self.name));
            return Ok(());
        }
        flags.check()?;
        editor::check(&flags)?;
        let folder = flags.value("--data")?;
        let store = if flags.is_headless() && folder.is_none() {
            Store::Memory(Default::default())
        } else {
            Store::Lasting(Place::new(&self.name, folder))
        };

        let dt = 1.0 / self.tick_rate as f32;
        let mut runner = Runner::new(Game::new(self.assets, flags, self.view, dt, store))?;
        let game = &mut runner.game;
        setup(game)?;
        ensure!(
            game.engine.resource::<WindowSettings>().is_ok(),
            "set-up replaced `game.engine`: add plugins and entities to it instead"
        );
        game.finish_settings()?;
        self.touch.check(&game.engine).context("can't add the touch controls")?;
        runner.start()?;

        let fit = |size: Vec2| (size / self.view).min_element();
        let size = self.window_size.unwrap_or(self.view * fit(MAX_DEFAULT_WINDOW).floor().max(1.0));
        if runner.game.flags.has("--edit")? {
            let Game { engine, flags, assets, hooks, .. } = runner.into_game();
            hooks.editor.run(engine, &flags, &assets, dt)
        } else if runner.game.is_headless() {
            runner.run_headless(fit(size))
        } else {
            self.touch.view = self.view;
            let title = self.title.unwrap_or(self.name);
            window::run(runner, window::Options { title, size, touch: self.touch })
        }
    }

    fn check(&self) -> Result<()> {
        check_name("game", &self.name)?;
        for size in [Some(self.view), self.window_size].into_iter().flatten() {
            ensure!(
                size.is_finite() && size.min_element() >= 1.0,
                "a view or a window can't be {} by {}: both sides must be at least 1",
                size.x,
                size.y
            );
        }
        ensure!(self.tick_rate > 0, "the tick rate is 0: it must be at least 1");
        for flag in &self.flags {
            let name = flag.name();
            ensure!(
                name.len() > 2 && name.starts_with("--"),
                "the flag {name:?} must begin with --"
            );
        }
        Ok(())
    }
}
