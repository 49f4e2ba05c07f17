//! Named input actions and axes.
//!
//! Input takes three steps. A back end reports key presses to [`Devices`], which is outside the
//! world. Before each tick, `Devices` uses the [`Bindings`] to turn the keys into one [`Input`] for
//! each player, and sends it to the engine as an event. The `"controls"` subsystem then stores it
//! in the world, where [`Pad`] reads it, and emits the [`Action`] events.
//!
//! Only `Input` enters the simulation, so recordings and network games don't depend on keys or on
//! frame timing. An action's bit in `Input` is its position in the order of declaration.

mod bindings;
mod devices;
mod input;
mod key;
mod key_state;
mod pad;

pub use bindings::Bindings;
use bindings::{AXIS_1D_SIDES, AXIS_DIRECTIONS, ActionMap, DeclaredAction};
pub use devices::Devices;
pub use input::Input;
use input::PlayerInput;
pub use key::Key;
#[cfg(feature = "window")]
pub(crate) use key::with_keyboard;
pub use pad::Pad;
use pad::Players;
use venus_ecs::prelude::*;

/// The event that is emitted for each action that is down in this tick, or was down in the previous
/// one.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Action {
    /// The player's index, starting at 0.
    pub player: u8,
    /// The action's name, such as `"fire"` or `"move.left"`.
    pub name: std::sync::Arc<str>,
    /// Whether the action was pressed, held or released.
    pub phase: Phase,
}

/// How an [`Action`] has changed since the previous tick.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Phase {
    /// The action is down, and was up in the previous tick.
    Pressed,
    /// The action is down, and was down in the previous tick too.
    Held,
    /// The action is up, and was down in the previous tick.
    Released,
}

/// The plugin that declares actions and axes, with their default keys. Add it before the subsystems
/// that read them. Its own subsystem is named `"controls"`.
///
/// The default keyboard keys and mouse buttons are player 0's. The default gamepad buttons are every
/// player's, each on their own gamepad.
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
#[doc(alias("InputMap", "ActionMap"))]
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
    /// Creates the plugin with one axis, `"move"`, which is bound to WASD and the arrow keys. It
    /// also follows the left stick and the D-pad, unless you bind other gamepad buttons to it.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds an action, or replaces the keys of an existing one. There can be up to 64 actions.
    pub fn action(mut self, name: &str, keys: impl IntoIterator<Item = Key>) -> Self {
        let keys = keys.into_iter().collect();
        match self.0.iter_mut().find(|(existing, _)| existing == name) {
            Some((_, old)) => *old = keys,
            None => self.0.push((name.to_owned(), keys)),
        }
        self
    }

    /// Adds an axis: the four actions `NAME.up`, `NAME.left`, `NAME.down` and `NAME.right`, with
    /// their keys in that order, as in WASD.
    pub fn axis(mut self, name: &str, keys: [impl IntoIterator<Item = Key>; 4]) -> Self {
        for ((side, _), keys) in AXIS_DIRECTIONS.iter().zip(keys) {
            self = self.action(&format!("{name}.{side}"), keys);
        }
        self
    }

    /// Adds a one-dimensional axis: the two actions `NAME.negative` and `NAME.positive`, with their
    /// keys in that order.
    pub fn axis_1d(mut self, name: &str, keys: [impl IntoIterator<Item = Key>; 2]) -> Self {
        for (side, keys) in AXIS_1D_SIDES.iter().zip(keys) {
            self = self.action(&format!("{name}.{side}"), keys);
        }
        self
    }
}

impl Plugin for Controls {
    fn build(self, engine: &mut Engine) -> Result<()> {
        ensure!(
            self.0.len() <= 64,
            "`Controls` has {} actions, but the maximum is 64: each axis counts as 4",
            self.0.len()
        );
        engine.insert_resource(ActionMap(
            self.0.into_iter().map(|(name, keys)| DeclaredAction::new(&name, keys)).collect(),
        ));
        engine.insert_resource(Bindings::default());
        engine.insert_resource(Players::default());
        engine.register_event::<PlayerInput>("2d:input")?;
        Ok(engine.add_subsystem(ControlsSubsystem)?)
    }
}

struct ControlsSubsystem;

impl Subsystem for ControlsSubsystem {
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
        let ((players, action_map), queue) = tick.split::<(&mut Players, &ActionMap)>()?;
        for (&player, state) in &mut players.0 {
            state.before = state.now.actions;
            state.now = state.next;
            for (bit, DeclaredAction { name, .. }) in action_map.0.iter().enumerate() {
                if let Some(phase) = state.phase(bit) {
                    queue.emit(Action { player, name: name.clone(), phase });
                }
            }
        }
        Ok(())
    }
}
