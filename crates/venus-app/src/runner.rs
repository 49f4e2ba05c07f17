//! The part of the loop that needs no device: hooks, fixed ticks, replays and the standard flags.

mod headless;
mod recovery;

use std::collections::BTreeSet;
use std::mem;

use recovery::Recovery;
pub use recovery::{panic_message, rescue};
use venus_2d::prelude::*;
use venus_2d::{Music, PlayMusic, PlaySound, Teleported};
use venus_ecs::crossbeam_channel::Receiver;
use venus_ecs::{LevelEntered, Replay};

use crate::assets;
use crate::editor::Attached;
use crate::game::{Game, Hook, Hooks};
use crate::host;

/// A browser refuses the flags that name files. Testing this too keeps their code out of its download.
const HAS_FILES: bool = !host::IS_BROWSER;

/// The event with which a subsystem asks the app for something. It is carried out after the tick, but
/// not in a replay or a rerun. In a network game that tick may be a prediction, so act on confirmed
/// events instead.
///
/// ```
/// # use venus_app::prelude::*;
/// # struct Checkpoint;
/// # App::new("demo").arguments(["--headless"]).run(|game| {
/// game.engine.add_subsystem(on_event("checkpoints", |_: &Checkpoint, _, tick| {
///     tick.emit(Request::Save("checkpoint".into()));
///     Ok(())
/// }))?;
/// # Ok(()) })?;
/// # venus_ecs::anyhow::Ok(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Request {
    /// Calls [`Game::save`] with this slot.
    Save(String),
    /// Calls [`Game::autosave_now`], as at a checkpoint.
    Autosave,
    /// Calls [`Game::load`] with this slot.
    Load(String),
    /// Calls [`Game::quit`].
    Quit,
}

pub struct Runner {
    pub game: Game,
    pub sounds: Receiver<PlaySound>,
    music: Receiver<PlayMusic>,
    requests: Receiver<Request>,
    teleports: Receiver<Teleported>,
    entries: Receiver<LevelEntered>,
    /// A level has the same warnings at each entry, and they are shown once.
    shown_warnings: BTreeSet<String>,
    clock: FixedStep,
    fraction: f32,
    replay: Option<Replay>,
    editor: Option<Attached>,
    /// How many ticks the editor has gone back since the last one ran.
    rewound: i128,
    recovery: Recovery,
}

impl Runner {
    /// This comes before set-up, so that the events of set-up are received.
    pub fn new(mut game: Game) -> Result<Self> {
        Ok(Self {
            sounds: game.engine.subscribe(),
            music: game.engine.subscribe(),
            requests: game.engine.subscribe(),
            teleports: game.engine.subscribe(),
            entries: game.engine.subscribe(),
            shown_warnings: BTreeSet::new(),
            // A frame may catch up on this much time, which is more than the lowest frame cap needs.
            clock: FixedStep::new(game.dt)?.max_ticks((0.125 / game.dt).ceil() as u32),
            fraction: 0.0,
            replay: None,
            editor: None,
            rewound: 0,
            recovery: Recovery::default(),
            game,
        })
    }

    /// Applies the standard flags, after set-up.
    pub fn start(&mut self) -> Result<()> {
        self.show_asset_warnings();
        let game = &mut self.game;
        if let Some(path) = game.flags.value::<String>("--load")? {
            game.load_file(&path)?;
        }
        // The editor plays a recording itself.
        if HAS_FILES
            && !game.flags.has("--edit")?
            && let Some(path) = game.flags.value::<String>("--replay")?
        {
            let replay = self.replay.insert(Replay::open(path)?);
            replay.seek(&mut game.engine, *replay.recorded_ticks().start())?;
        }
        if game.flags.has("--attach")? {
            let setup = mem::take(&mut game.hooks.editor);
            self.editor =
                Some(setup.attach(&mut game.engine, &game.flags, &game.assets, game.dt)?);
        }
        if HAS_FILES && let Some(path) = game.flags.value::<String>("--record")? {
            game.engine.start_recording(path)?;
        }
        game.apply_online_flags()
    }

    /// Drops the subscriptions, which nobody would read.
    pub fn into_game(self) -> Game {
        self.game
    }

    /// Returns whether others wait for this game, so that it can't stop while its window is hidden.
    pub fn must_keep_running(&self) -> bool {
        self.game.is_driven() || self.editor.is_some()
    }

    /// Runs the hooks and ticks of a frame that is `seconds` long.
    pub fn update(&mut self, seconds: f32) -> Result<()> {
        self.game.frame_seconds = seconds;
        self.game.notices.advance(seconds);
        self.show_asset_warnings();
        self.game.list.clear();
        self.recovery.update(&mut self.game);
        self.game.update_room()?;
        self.run_hooks(|hooks| &mut hooks.frame)?;
        self.game.has_lost_focus = false;
        self.carry_out_requests()?;
        let (before, is_in_room) = (self.game.engine.ticks(), self.game.is_in_room());
        match self.game.hooks.driver.take_if(|_| self.replay.is_none() && !is_in_room) {
            Some(mut driver) => {
                self.fraction = driver(&mut self.game)?;
                self.game.hooks.driver.get_or_insert(driver);
                self.after_tick()?;
            }
            None if is_in_room => {
                self.fraction = self.game.run_online_ticks()?;
                self.after_tick()?;
            }
            None => self.run_due_ticks(seconds)?,
        }
        let played =
            if self.game.engine.ticks() == before { 0.0 } else { seconds.max(self.game.dt) };
        let saved = self.game.advance_autosave(played, false);
        self.game.tolerate(saved)
    }

    fn run_due_ticks(&mut self, seconds: f32) -> Result<()> {
        let mut due = self.clock.due(seconds)?;
        self.fraction = self.clock.fraction();
        if let Some(editor) = &mut self.editor {
            let before = self.game.engine.ticks();
            due = editor.update(&mut self.game.engine, due);
            self.rewound += i128::from(before) - i128::from(self.game.engine.ticks());
            if due > 0 {
                self.recovery.go_on();
                self.follow_timeline()?;
            }
        }
        for _ in 0..due {
            // Without a window, nobody could end a pause that the game begins with.
            let can_pause = self.replay.is_none() || !self.game.is_headless();
            if self.game.is_paused && can_pause
                || self.game.is_quitting
                || self.recovery.is_halted()
            {
                // Presses must not wait for the end of the pause.
                self.game.devices.sample(&self.game.engine, 0)?;
                continue;
            }
            let replay = &mut self.replay;
            if self.game.is_headless() {
                tick(&mut self.game, replay)?;
            } else if let Some(error) =
                self.recovery.guard(&mut self.game, |game| tick(game, replay))
                && let Some(editor) = &mut self.editor
            {
                editor.report_failure(error.clone());
                self.recovery.leave_to_editor(error);
            }
            self.after_tick()?;
        }
        Ok(())
    }

    /// Takes a replay to the tick that the editor has gone back to.
    fn follow_timeline(&mut self) -> Result<()> {
        let rewound = mem::take(&mut self.rewound);
        if let Some(replay) = self.replay.as_mut().filter(|_| HAS_FILES && rewound != 0) {
            let (ticks, tick) = (replay.recorded_ticks(), i128::from(replay.tick()) - rewound);
            let tick = u64::try_from(tick).unwrap_or(0).clamp(*ticks.start(), *ticks.end());
            replay.seek(&mut self.game.engine, tick)?;
        }
        Ok(())
    }

    fn after_tick(&mut self) -> Result<()> {
        let game = &mut self.game;
        if !game.is_headless() {
            game.list.interpolate(&game.engine, self.fraction);
        }
        for Teleported(id) in self.teleports.try_iter() {
            game.list.teleport(id);
        }
        if self.music.try_iter().count() > 0 && game.engine.resource::<Music>().is_err() {
            game.tolerate(Err(anyhow!("`PlayMusic` needs the `Sounds` plugin: add it")))?;
        }
        self.carry_out_requests()
    }

    fn carry_out_requests(&mut self) -> Result<()> {
        while let Ok(request) = self.requests.try_recv() {
            let result = match request {
                _ if self.replay.is_some() => continue,
                Request::Save(slot) => self.game.save(&slot),
                Request::Autosave => self.game.autosave_now(),
                Request::Load(_) if self.game.hooks.driver.is_some() => {
                    Err(anyhow!("`Request::Load` is refused while a driver has the clock"))
                }
                Request::Load(slot) => self.game.load(&slot),
                Request::Quit => {
                    self.game.quit();
                    Ok(())
                }
            };
            self.game.tolerate(result)?;
        }
        Ok(())
    }

    /// Fills the list with the game's picture.
    pub fn draw(&mut self) -> Result<()> {
        let game = &mut self.game;
        if !game.is_headless() {
            game.list.interpolate(&game.engine, self.fraction);
        }
        // Sound and the mouse need the camera, even if no drawer does.
        game.list.aim(&game.engine);
        let drawn = game.engine.draw(&mut game.list, self.fraction);
        game.tolerate(drawn.map_err(Into::into))?;
        self.run_hooks(|hooks| &mut hooks.draw)
    }

    fn run_hooks(&mut self, select: fn(&mut Hooks) -> &mut Vec<Hook>) -> Result<()> {
        let mut hooks = mem::take(select(&mut self.game.hooks));
        let result = hooks.iter_mut().try_for_each(|hook| {
            let result = hook(&mut self.game);
            self.game.tolerate(result)
        });
        // The hooks may have added others.
        hooks.append(select(&mut self.game.hooks));
        *select(&mut self.game.hooks) = hooks;
        result
    }

    /// Reloads the sheets, prefabs and levels whose files have changed.
    pub fn reload_changed(&mut self) {
        let game = &mut self.game;
        // These are part of the rules, which a recording or a peer relies on.
        if game.engine.is_recording() || self.replay.is_some() || game.is_driven() {
            return;
        }
        for outcome in assets::reload_changed(&mut game.engine) {
            match outcome {
                Ok(message) => {
                    host::print_line(&message);
                    game.notify(message, 2.0);
                }
                Err(error) => game.notices.warn(format!("{error:#}")),
            }
        }
    }

    fn show_asset_warnings(&mut self) {
        for warning in assets::take_warnings(&mut self.game.engine) {
            self.game.notices.warn(warning);
        }
        for LevelEntered { name, conflicts, warnings, .. } in self.entries.try_iter() {
            // These are for the game's maker, so they stay off the screen.
            for conflict in conflicts {
                self.game.print(format!("level {name:?} was patched: {conflict}"));
            }
            for warning in warnings {
                if self.shown_warnings.insert(warning.clone()) {
                    self.game.notices.warn(warning);
                }
            }
        }
    }

    /// Stores what would be lost if the game ended now.
    pub fn store(&mut self) -> Result<()> {
        let autosaved = self.game.autosave_now();
        autosaved.and(self.game.store_settings())
    }

    /// Writes all that is due at the end. One failure doesn't keep the others from being tried.
    pub fn finish(&mut self) -> Result<()> {
        let stored = self.store();
        let game = &mut self.game;
        let saved =
            game.flags.value::<String>("--save")?.map_or(Ok(()), |path| game.save_file(&path));
        let recorded = game.engine.stop_recording();
        stored.and(saved).and(recorded.map_err(Into::into))
    }
}

fn tick(game: &mut Game, replay: &mut Option<Replay>) -> Result<()> {
    if HAS_FILES && let Some(replay) = replay {
        if !replay.step(&mut game.engine)? {
            game.is_paused = true;
            game.notify("this is the end of the recording", f32::INFINITY);
        }
        return Ok(());
    }
    let Some(mut hook) = game.hooks.tick.take() else { return game.step() };
    // The hook is put back even after a panic, from which the game can go on.
    let result = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| hook(game)));
    game.hooks.tick.get_or_insert(hook);
    result.unwrap_or_else(|payload| std::panic::resume_unwind(payload))
}
