//! Sets an editor up, and serves it from the game's thread.

use std::fmt::Debug;
use std::net::{Ipv4Addr, SocketAddr};
use std::path::PathBuf;
use std::time::{Duration, Instant};

use venus_2d::prelude::*;
use venus_ecs::crossbeam_channel::Receiver;

use crate::levels::Levels;
use crate::link::{Job, Link};
use crate::server::{Files, Server};
use crate::session::{Session, Setup, watcher};

/// Of one frame, for requests. One that has begun is finished.
const BUDGET: Duration = Duration::from_millis(2);

/// An editor's settings. It knows a game's components through their save names.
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

    /// Where it listens; at first on loopback. Anywhere else, its token travels unencrypted.
    pub fn address(self, address: SocketAddr) -> Self {
        Self { address, ..self }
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

    /// Like [`run`](Self::run), but returns: go on with [`Running::serve`].
    pub fn start(self, engine: &mut Engine) -> Result<Running> {
        self.launch(engine, false)
    }

    /// Prints the URL, and shows a game that your own loop runs. Call [`Running::update`] there.
    pub fn attach(self, engine: &mut Engine) -> Result<Running> {
        self.launch(engine, true)
    }

    fn launch(self, engine: &mut Engine, is_attached: bool) -> Result<Running> {
        let clock = FixedStep::new(self.setup.dt)?;
        let (link, jobs) = Link::new();
        let save = if is_attached { None } else { engine.serialize().ok() };
        let files = Files::new(Levels::open(self.levels)?, save);
        let server = Server::start(self.address, link, files, self.assets)?;
        let session = Session::new(engine, self.setup, is_attached)?;
        println!("The editor is at {}", server.url);
        Ok(Running { server, session, jobs, clock, last_served: Instant::now() })
    }
}

/// An editor that is being served. Dropping it closes the port.
pub struct Running {
    server: Server,
    session: Session,
    jobs: Receiver<Job>,
    clock: FixedStep,
    last_served: Instant,
}

impl Running {
    /// The page's address, with its token.
    pub fn url(&self) -> &str {
        &self.server.url
    }

    /// For an [attached](Editor::attach) editor, once a frame: answers what waits, without waiting.
    /// It returns how many ticks to run of those that are `due`, since the page can pause and step.
    pub fn update(&mut self, engine: &mut Engine, due: u32) -> u32 {
        self.session.monitor.collect(engine);
        let start = Instant::now();
        while let Some(job) =
            (start.elapsed() < BUDGET).then(|| self.jobs.try_recv().ok()).flatten()
        {
            job(&mut self.session, engine);
        }
        self.session.ticks_to_run(due)
    }

    /// For a [started](Editor::start) editor: waits up to `patience` for a request and answers it, and
    /// runs the ticks of a level that is being played.
    pub fn serve(&mut self, engine: &mut Engine, patience: Duration) -> Result<()> {
        let tick = Duration::from_secs_f32(self.clock.dt().min(1.0) / 2.0);
        if let Ok(job) = self.jobs.recv_timeout(if self.session.is_running() {
            patience.min(tick)
        } else {
            patience
        }) {
            // The time that it stood still isn't owed.
            if !self.session.is_running() {
                self.last_served = Instant::now();
            }
            job(&mut self.session, engine);
        }
        let waited = std::mem::replace(&mut self.last_served, Instant::now()).elapsed();
        let due = self.clock.due(waited.as_secs_f32())?;
        (0..self.update(engine, due)).for_each(|_| self.session.tick(engine));
        Ok(())
    }
}
