//! Sets an editor up.

use std::fmt::Debug;
use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::path::PathBuf;
use std::time::Duration;

use venus_2d::prelude::*;

use crate::levels::Levels;
use crate::link::Link;
use crate::running::{Attached, Standalone};
use crate::server::{Files, Server};
use crate::session::{Session, Setup, watcher};

/// An editor's settings. It knows a game's components through their save names.
///
/// ```no_run
/// # use venus_2d::prelude::*;
/// # let engine = Engine::new();
/// venus_editor::Editor::new("levels")
///     .assets(Assets::folder("assets"))
///     .on_play(|engine| Ok(_ = engine.spawn_prefab("hero")?))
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
    /// One that keeps its levels in this folder, which is made if need be.
    pub fn new(levels: impl Into<PathBuf>) -> Self {
        let address = (Ipv4Addr::LOCALHOST, 0).into();
        let editor =
            Self { levels: levels.into(), assets: Assets::new(), address, setup: Setup::default() };
        editor.watch::<ContactBegan>().watch::<ContactEnded>()
    }

    /// Where the page gets its images. It gets only PNGs, and none from outside their folder.
    pub fn assets(self, assets: Assets) -> Self {
        Self { assets: assets.confined(), ..self }
    }

    /// The port; at first any that is free.
    pub fn port(mut self, port: u16) -> Self {
        self.address.set_port(port);
        self
    }

    /// The interface that it listens on; at first loopback. Anywhere else, its token travels unencrypted.
    pub fn ip(mut self, ip: IpAddr) -> Self {
        self.address.set_ip(ip);
        self
    }

    /// The seconds of a tick while a level is played; 1/60 at first.
    pub fn dt(mut self, dt: f32) -> Self {
        self.setup.dt = dt;
        self
    }

    /// Runs when a level starts to be played: to spawn the player, say. Stopping takes it back.
    pub fn on_play(mut self, prepare: impl FnMut(&mut Engine) -> Result<()> + 'static) -> Self {
        self.setup.on_play = Some(Box::new(prepare));
        self
    }

    /// Offers a start for new levels, which `fill` spawns into an empty world: a Tiled map, say.
    pub fn template(
        mut self,
        name: &str,
        fill: impl FnMut(&mut Engine) -> Result<()> + 'static,
    ) -> Self {
        self.setup.templates.push((name.to_owned(), Box::new(fill)));
        self
    }

    /// Lists each event of this type with its contents. All types are counted without it.
    pub fn watch<E: Clone + Debug + 'static>(mut self) -> Self {
        self.setup.watchers.push(watcher::<E>);
        self
    }

    /// Prints the URL, and edits levels in `engine` until the program is ended. It needs no display.
    pub fn run(self, mut engine: Engine) -> Result<()> {
        let mut running = self.start(&mut engine)?;
        loop {
            running.serve(&mut engine, Duration::from_secs(1))?;
        }
    }

    /// Like [`run`](Self::run), but returns: go on with [`Standalone::serve`].
    pub fn start(self, engine: &mut Engine) -> Result<Standalone> {
        let clock = FixedStep::new(self.setup.dt)?;
        Ok(Standalone::new(self.launch(engine, false)?, clock))
    }

    /// Prints the URL, and shows a game that your own loop runs. Call [`Attached::update`] there.
    pub fn attach(self, engine: &mut Engine) -> Result<Attached> {
        self.launch(engine, true)
    }

    fn launch(self, engine: &mut Engine, is_attached: bool) -> Result<Attached> {
        let (link, jobs) = Link::new();
        let save = if is_attached { None } else { engine.serialize().ok() };
        let files = Files::new(Levels::open(self.levels)?, save);
        let server = Server::start(self.address, link, files, self.assets)?;
        let session = Session::new(engine, self.setup, is_attached)?;
        println!("The editor is at {}", server.url);
        Ok(Attached { server, session, jobs })
    }
}
