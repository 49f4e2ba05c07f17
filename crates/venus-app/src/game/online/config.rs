//! What a game says about its online play.

use std::rc::Rc;

use venus_2d::prelude::*;
use venus_net::{Event, Session, Settings};

use crate::game::Game;

type PlayerHook = Rc<dyn Fn(&mut Engine, u8) -> Result<()>>;
type Bot = Rc<dyn Fn(&Engine, u8) -> Result<Input>>;
type SessionHook = Rc<dyn Fn(&mut Session<Input>, &mut Engine) -> Result<()>>;
type EventHook = Rc<dyn Fn(&mut Game, &Event) -> Result<()>>;

/// How a game is played online, for [`Game::set_online`]. It needs the feature `net`.
///
/// Each player's input reaches [`Pad`] under that player's number, as in a local game.
///
/// ```
/// use venus_app::prelude::*;
///
/// # App::new("demo").arguments(["--headless"]).run(|game| {
/// game.engine.add_plugin(Controls::new())?;
/// game.set_online(Online::new(4).on_join(|engine, player| {
///     engine.spawn(Transform::at(40.0 * f32::from(player), 90.0));
///     Ok(())
/// }))?;
/// # Ok(()) })?;
/// # venus_ecs::anyhow::Ok(())
/// ```
#[doc(alias("multiplayer", "network"))]
#[derive(Clone)]
#[must_use]
pub struct Online {
    pub(super) seats: u8,
    pub(super) relay: Option<String>,
    pub(super) has_lobby: bool,
    pub(super) shows_ping: bool,
    pub(super) on_join: PlayerHook,
    pub(super) on_leave: PlayerHook,
    pub(super) bot: Option<Bot>,
    pub(super) settings: Rc<dyn Fn(Settings<u8>) -> Settings<u8>>,
    pub(super) on_session: SessionHook,
    pub(super) on_event: EventHook,
}

impl Online {
    /// Creates the settings of a game for up to this many players, from 2 to 4.
    pub fn new(seats: u8) -> Self {
        Self {
            seats,
            relay: None,
            has_lobby: false,
            shows_ping: true,
            on_join: Rc::new(|_, _| Ok(())),
            on_leave: Rc::new(|_, _| Ok(())),
            bot: None,
            settings: Rc::new(|settings| settings),
            on_session: Rc::new(|_, _| Ok(())),
            on_event: Rc::new(|_, _| Ok(())),
        }
    }

    /// Returns the most players that a room has.
    pub fn seats(&self) -> u8 {
        self.seats
    }

    /// Sets the relay's URL, which `--relay` overrides. In a browser, it is by default the server that
    /// the page came from.
    pub fn relay(self, url: &str) -> Self {
        Self { relay: Some(url.to_owned()), ..self }
    }

    /// Sets what happens when a player enters the game. See [`Session::on_join`].
    pub fn on_join(self, hook: impl Fn(&mut Engine, u8) -> Result<()> + 'static) -> Self {
        Self { on_join: Rc::new(hook), ..self }
    }

    /// Sets what happens when a player has left, or has been away for too long.
    pub fn on_leave(self, hook: impl Fn(&mut Engine, u8) -> Result<()> + 'static) -> Self {
        Self { on_leave: Rc::new(hook), ..self }
    }

    /// Lets the computer give the input of this machine's players, in place of the devices.
    pub fn bot(self, bot: impl Fn(&Engine, u8) -> Result<Input> + 'static) -> Self {
        Self { bot: Some(Rc::new(bot)), ..self }
    }

    /// Changes the session's settings, such as the input delay.
    pub fn settings(self, change: impl Fn(Settings<u8>) -> Settings<u8> + 'static) -> Self {
        Self { settings: Rc::new(change), ..self }
    }

    /// Sets a hook for each new session, before its first tick. Ask for
    /// [confirmed events](Session::confirmed_events) there.
    pub fn on_session(
        self,
        hook: impl Fn(&mut Session<Input>, &mut Engine) -> Result<()> + 'static,
    ) -> Self {
        Self { on_session: Rc::new(hook), ..self }
    }

    /// Sets a hook for the session's events, which the app also prints and shows. It must not change
    /// the world.
    pub fn on_event(self, hook: impl Fn(&mut Game, &Event) -> Result<()> + 'static) -> Self {
        Self { on_event: Rc::new(hook), ..self }
    }

    /// Sets whether the ping and the rollback depth are shown during play. They are by default.
    pub fn show_ping(self, shows_ping: bool) -> Self {
        Self { shows_ping, ..self }
    }

    /// Sets whether the game shows a lobby itself, as venus-kit's screens do. If not, this side is
    /// ready at once, and the game starts when all seats are taken.
    pub fn own_lobby(self, has_lobby: bool) -> Self {
        Self { has_lobby, ..self }
    }
}
