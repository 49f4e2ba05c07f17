//! Configures and starts an editor.

use std::fmt::Debug;
use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::path::PathBuf;
use std::time::Duration;

use venus_2d::prelude::*;

use crate::bridge::Bridge;
use crate::levels::Levels;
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
    setup: Setup,
}

impl Editor {
    /// Creates an editor that keeps its levels in this folder. The folder is created when the
    /// editor starts, if it doesn't exist.
    pub fn new(levels: impl Into<PathBuf>) -> Self {
        let address = (Ipv4Addr::LOCALHOST, 0).into();
        let editor =
            Self { levels: levels.into(), assets: Assets::new(), address, setup: Setup::default() };
        editor.watch::<ContactBegan>().watch::<ContactEnded>()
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
    /// undoes its changes.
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

    /// Makes the page list each event of this type with its contents. Events of other types are
    /// only counted.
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
    /// Returns an error if the level folder can't be created, the address can't be bound, or `dt`
    /// isn't a positive, finite number.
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
        let files = Files::new(Levels::open(self.levels)?, save);
        let server = Server::start(self.address, bridge, files, self.assets)?;
        let session = Session::new(engine, self.setup, is_attached)?;
        println!("The editor is at {}", server.url);
        Ok(Attached { server, session, jobs })
    }
}
