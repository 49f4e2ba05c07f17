//! Configures and starts an editor.

use std::fmt::Debug;
use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::path::PathBuf;
use std::time::Duration;

use venus_2d::PlaySound;
use venus_2d::prelude::*;

use crate::bridge::Bridge;
use crate::folder::Folder;
use crate::level::Baseline;
use crate::running::{Attached, Standalone};
use crate::server::{Files, Server};
use crate::session::{Session, Setup, watcher};

/// The settings of an editor, with the methods that start it. The editor finds a game's components
/// through their save names.
///
/// ```no_run
/// # use venus_2d::prelude::*;
/// # let engine = Engine::new();
/// venus_editor::Editor::new("levels")
///     .assets(Assets::folder("assets"))
///     .on_play(|engine| {
///         engine.spawn_prefab("hero")?;
///         Ok(())
///     })
///     .run(engine)?;
/// # venus_ecs::anyhow::Ok(())
/// ```
#[must_use]
pub struct Editor {
    levels: PathBuf,
    assets: Assets,
    address: SocketAddr,
    recording: Option<PathBuf>,
    setup: Setup,
}

impl Editor {
    /// Creates an editor that keeps its levels in this folder. The folder is created when the
    /// editor starts, if it doesn't exist.
    pub fn new(levels: impl Into<PathBuf>) -> Self {
        let address = (Ipv4Addr::LOCALHOST, 0).into();
        let editor = Self {
            levels: levels.into(),
            assets: Assets::new(),
            address,
            recording: None,
            setup: Setup::default(),
        };
        editor.watch::<ContactBegan>().watch::<ContactEnded>().watch::<PlaySound>()
    }

    /// Sets the source of the images that the page shows. The editor serves only images, and none
    /// from outside the assets' folder.
    pub fn assets(self, assets: Assets) -> Self {
        Self { assets: assets.confined(), ..self }
    }

    /// Sets the port. By default the editor uses any free port.
    pub fn port(mut self, port: u16) -> Self {
        self.address.set_port(port);
        self
    }

    /// Sets the address to listen on, which is loopback by default. On any other address, the
    /// access token crosses the network unencrypted.
    pub fn ip(mut self, ip: IpAddr) -> Self {
        self.address.set_ip(ip);
        self
    }

    /// Sets the duration of a tick in seconds while a level is played. It is 1/60 by default.
    pub fn dt(mut self, dt: f32) -> Self {
        self.setup.dt = dt;
        self
    }

    /// Sets a function that runs whenever play starts, for example to spawn the player. Stopping
    /// undoes its changes. In an attached game, it runs before the first tick of a level that was opened.
    pub fn on_play(mut self, prepare: impl FnMut(&mut Engine) -> Result<()> + 'static) -> Self {
        self.setup.on_play = Some(Box::new(prepare));
        self
    }

    /// Adds a template for new levels. `fill` spawns its contents, such as a Tiled map, into an
    /// empty world.
    pub fn template(
        mut self,
        name: &str,
        fill: impl FnMut(&mut Engine) -> Result<()> + 'static,
    ) -> Self {
        self.setup.templates.push((name.to_owned(), Box::new(fill)));
        self
    }

    /// Adds a file from which the game has loaded prefabs, so that they can be edited. New prefabs go into
    /// the last such file.
    pub fn prefab_file(mut self, path: impl Into<PathBuf>) -> Self {
        self.setup.prefab_files.push(path.into());
        self
    }

    /// Makes the editor start with a recording on its timeline. An attached editor ignores it.
    pub fn recording(self, path: impl Into<PathBuf>) -> Self {
        Self { recording: Some(path.into()), ..self }
    }

    /// Makes the page list each event of this type with its contents. Events of other types are
    /// shown by name.
    pub fn watch<E: Clone + Debug + 'static>(mut self) -> Self {
        self.setup.watchers.push(watcher::<E>);
        self
    }

    /// Prints the editor's URL, and edits levels in `engine` until the program is ended. It needs
    /// no display.
    ///
    /// # Errors
    ///
    /// Fails as [`start`](Self::start) does.
    pub fn run(self, mut engine: Engine) -> Result<()> {
        let mut running = self.start(&mut engine)?;
        loop {
            running.serve(&mut engine, Duration::from_secs(1))?;
        }
    }

    /// Starts the editor like [`run`](Self::run), but returns at once. Call [`Standalone::serve`]
    /// in a loop afterwards.
    ///
    /// # Errors
    ///
    /// Returns an error if the level folder can't be created, the address can't be bound, `dt`
    /// isn't a positive, finite number, or the recording can't be played.
    pub fn start(self, engine: &mut Engine) -> Result<Standalone> {
        let clock = FixedStep::new(self.setup.dt)?;
        Ok(Standalone::new(self.launch(engine, false)?, clock))
    }

    /// Prints the editor's URL, and attaches the editor to a game that your own loop runs. Call
    /// [`Attached::update`] in that loop.
    ///
    /// # Errors
    ///
    /// Returns an error if the level folder can't be created, or the address can't be bound.
    pub fn attach(self, engine: &mut Engine) -> Result<Attached> {
        self.launch(engine, true)
    }

    fn launch(self, engine: &mut Engine, is_attached: bool) -> Result<Attached> {
        let (bridge, jobs) = Bridge::new();
        let save = if is_attached { None } else { engine.serialize().ok() };
        let baseline =
            save.map(|save| Baseline::new(String::new(), save, Default::default())).transpose()?;
        let files = Files::new(Folder::open(self.levels)?, baseline.unwrap_or_default());
        let server = Server::start(self.address, bridge, files, self.assets)?;
        let mut session = Session::new(engine, self.setup, is_attached)?;
        if let Some(path) = self.recording.filter(|_| !is_attached) {
            session.open_recording(engine, &path).map_err(|error| anyhow!(error.message))?;
        }
        println!("The editor is at {}", server.url);
        Ok(Attached { server, session, jobs })
    }
}
