//! Named actions and axes. Keys become an `Input` outside the world, and only that goes in.

mod bindings;
mod devices;
mod key;
mod pad;

pub use bindings::Bindings;
use bindings::{SIDES, Scheme};
pub use devices::Devices;
pub use key::Key;
#[cfg(feature = "window")]
pub(crate) use key::with_keyboard;
pub use pad::{Input, Pad};
use pad::{PlayerInput, Players};
use venus_ecs::prelude::*;

/// An event for each action that is down in this tick, or was in the last.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Action {
    /// From 0.
    pub player: u8,
    /// Such as `"fire"`, or `"move.left"`.
    pub name: std::sync::Arc<str>,
    /// What became of it.
    pub phase: Phase,
}

/// What became of an [`Action`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Phase {
    /// It is down, and wasn't in the tick before.
    Pressed,
    /// It is still down.
    Held,
    /// It was down in the tick before.
    Released,
}

/// The plugin that declares actions and axes, with player 0's first keys. Add it before the
/// subsystems that read them; its own is named `"controls"`.
///
/// ```
/// # use venus_2d::prelude::*;
/// let mut engine = Engine::new();
/// engine.add_plugin(Controls::new().action("jump", [Key::Space]))?;
/// Input::holding(&engine, ["jump"])?.send(&mut engine, 0);
/// engine.step(1.0 / 60.0)?;
/// assert!(Pad::of(&engine, 0)?.pressed("jump")?);
/// # venus_ecs::anyhow::Ok(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Controls(Vec<(String, Vec<Key>)>);

impl Default for Controls {
    fn default() -> Self {
        use Key::{A, D, Down, Left, Right, S, Up, W};
        Self(Vec::new()).axis("move", [[W, Up], [A, Left], [S, Down], [D, Right]])
    }
}

impl Controls {
    /// With the axis `"move"`, on WASD and the arrows.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds an action, or gives one other keys. There is room for 64.
    pub fn action(mut self, name: &str, keys: impl IntoIterator<Item = Key>) -> Self {
        let keys = keys.into_iter().collect();
        match self.0.iter_mut().find(|(held, _)| held == name) {
            Some((_, old)) => *old = keys,
            None => self.0.push((name.to_owned(), keys)),
        }
        self
    }

    /// Adds an axis: the four actions `NAME.up`, `NAME.left`, `NAME.down` and `NAME.right`, with
    /// their keys in that order, as in WASD.
    pub fn axis(self, name: &str, keys: [impl IntoIterator<Item = Key>; 4]) -> Self {
        SIDES
            .iter()
            .zip(keys)
            .fold(self, |all, ((side, _), keys)| all.action(&format!("{name}.{side}"), keys))
    }
}

impl Plugin for Controls {
    fn build(self, engine: &mut Engine) -> Result<()> {
        ensure!(
            self.0.len() <= 64,
            "there are {} actions, and room for 64; an axis takes 4",
            self.0.len()
        );
        engine.insert_resource(Scheme(
            self.0.into_iter().map(|(name, keys)| (name.into(), keys)).collect(),
        ));
        engine.insert_resource(Bindings::default());
        engine.insert_resource(Players::default());
        engine.register_event::<PlayerInput>("2d:input")?;
        Ok(engine.add_subsystem(Actions)?)
    }
}

struct Actions;

impl Subsystem for Actions {
    fn name(&self) -> String {
        "controls".into()
    }

    fn init(&mut self, init: &mut Init<Self>) -> Result<()> {
        init.on(|_, &PlayerInput(player, input): &PlayerInput, _, tick| {
            tick.resource_mut::<Players>()?.0.entry(player).or_default().next = input;
            Ok(())
        });
        Ok(())
    }

    fn step(&mut self, _: &mut Group, tick: &mut Tick) -> Result<()> {
        let ((players, scheme), queue) = tick.split::<(&mut Players, &Scheme)>()?;
        for (&player, state) in &mut players.0 {
            (state.before, state.now) = (state.now.actions, state.next);
            for (bit, (name, _)) in scheme.0.iter().enumerate() {
                if let Some(phase) = state.phase(bit) {
                    queue.emit(Action { player, name: name.clone(), phase });
                }
            }
        }
        Ok(())
    }
}
