//! Buffers the input of the keyboard, the mouse and gamepads between frames and ticks.

use std::collections::{BTreeMap, BTreeSet};

use glam::Vec2;
use venus_ecs::prelude::*;

use super::bindings::triggers;
use super::key_state::KeyState;
use super::{AXIS_DIRECTIONS, Bindings, Input, Key, Players};

/// Something that can be pressed.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Source {
    /// A key, with the number of its gamepad. Any other key has the number 0.
    Key(Key, u8),
    /// An on-screen control for one of player 0's actions.
    Action(String),
}

/// One of a player's actions, with the keys that are bound to it.
#[derive(Clone, Copy)]
struct Binding<'a> {
    player: u8,
    players: u8,
    action: &'a str,
    keys: &'a [Key],
}

impl Binding<'_> {
    fn includes(&self, source: &Source) -> bool {
        match *source {
            Source::Key(key, gamepad) => {
                (!key.is_gamepad() || gamepad % self.players == self.player)
                    && triggers(self.action, self.keys).any(|trigger| trigger == key)
            }
            Source::Action(ref action) => self.player == 0 && action == self.action,
        }
    }
}

/// The state of the keyboard, the mouse and the gamepads. It is not part of the world.
///
/// A back end reports events to it, and it passes them on to ticks. Each press reaches exactly one
/// tick, however many ticks a frame has.
#[doc(alias("Keyboard", "Mouse", "Gamepad"))]
#[derive(Clone, Debug)]
pub struct Devices {
    states: BTreeMap<Source, KeyState>,
    gamepads: BTreeSet<u8>,
    is_captured: bool,
    text: Option<String>,
    /// The mouse position, in world space.
    #[doc(alias("cursor", "mouse_position"))]
    pub pointer: Vec2,
    /// The distance from a stick's centre within which it counts as at rest. It is 0.2 by default.
    pub dead_zone: f32,
}

impl Default for Devices {
    fn default() -> Self {
        Self {
            states: BTreeMap::new(),
            gamepads: BTreeSet::new(),
            is_captured: false,
            text: None,
            pointer: Vec2::ZERO,
            dead_zone: 0.2,
        }
    }
}

/// # For a back end
impl Devices {
    /// Creates the state with no key down.
    pub fn new() -> Self {
        Self::default()
    }

    /// Records that a key went down. The keyboard's auto-repeat has no effect. A gamepad's button
    /// counts as that of gamepad 0.
    pub fn press(&mut self, key: Key) {
        self.set_button(0, key, 1.0);
    }

    /// Records that a key was released.
    pub fn release(&mut self, key: Key) {
        self.set_button(0, key, 0.0);
    }

    /// Releases every key. Call it when the window loses focus, because the window then receives no
    /// release events.
    pub fn release_all(&mut self) {
        for state in self.states.values_mut() {
            state.set(0.0);
        }
    }

    /// Records that a gamepad was plugged in, and returns its number, which is the lowest free one.
    /// Gamepad 0 is player 0's, and so on. Spare gamepads start again at player 0.
    pub fn connect_gamepad(&mut self) -> u8 {
        (0..u8::MAX).find(|&number| self.gamepads.insert(number)).unwrap_or(u8::MAX)
    }

    /// Records that a gamepad was unplugged, and releases its buttons. The others keep their numbers.
    pub fn disconnect_gamepad(&mut self, gamepad: u8) {
        self.gamepads.remove(&gamepad);
        for (source, state) in &mut self.states {
            if matches!(*source, Source::Key(key, number) if key.is_gamepad() && number == gamepad)
            {
                state.set(0.0);
            }
        }
    }

    /// Records how far a gamepad's button or trigger is pressed, from 0 to 1.
    pub fn set_button(&mut self, gamepad: u8, key: Key, value: f32) {
        let source = Source::Key(key, if key.is_gamepad() { gamepad } else { 0 });
        self.states.entry(source).or_default().set(value);
    }

    /// Records the positions of a gamepad's sticks, with y pointing down. The range beyond the
    /// [dead zone](Self::dead_zone) is stretched, so that the strength rises from 0 without a jump.
    pub fn set_sticks(&mut self, gamepad: u8, left: Vec2, right: Vec2) {
        for (keys, position) in [(Key::LEFT_STICK, left), (Key::RIGHT_STICK, right)] {
            let reach = (position.length() - self.dead_zone) / (1.0 - self.dead_zone);
            let position = position.normalize_or_zero() * reach.clamp(0.0, 1.0);
            for (key, (_, direction)) in keys.into_iter().zip(AXIS_DIRECTIONS) {
                self.set_button(gamepad, key, position.dot(direction));
            }
        }
    }

    /// Records how far an on-screen control presses one of player 0's actions, from 0 to 1.
    pub fn set_action(&mut self, action: &str, strength: f32) {
        self.states.entry(Source::Action(action.to_owned())).or_default().set(strength);
    }

    /// Records typed text, if a [text entry](Self::start_text_entry) is under way. A backspace,
    /// `'\u{8}'`, deletes the last character, and other control characters are ignored.
    pub fn type_text(&mut self, typed: &str) {
        let Some(text) = &mut self.text else { return };
        for character in typed.chars() {
            if character == '\u{8}' {
                text.pop();
            } else if !character.is_control() {
                text.push(character);
            }
        }
    }
}

/// # For the game loop and menus
impl Devices {
    /// Returns whether the key is down right now, on any gamepad if it is a gamepad's. Use it for
    /// keys that the game loop handles itself, such as a rewind key.
    pub fn is_down(&self, key: Key) -> bool {
        self.states.range(sources_of(key)).any(|(_, state)| state.is_down)
    }

    /// Consumes the key's pending presses, and returns whether there were any. Use it for keys that
    /// the game loop handles itself, such as a quick save key. No tick sees a press that was taken,
    /// however long the key is held.
    pub fn take_press(&mut self, key: Key) -> bool {
        let mut had_press = false;
        for (_, state) in self.states.range_mut(sources_of(key)) {
            if state.has_press() {
                state.take();
                had_press = true;
            }
        }
        had_press
    }

    /// Consumes and returns any key that has a pending press. Use it to ask the player for a new
    /// binding.
    pub fn take_any_press(&mut self) -> Option<Key> {
        let key = self.states.iter().find_map(|(source, state)| match *source {
            Source::Key(key, _) if state.has_press() => Some(key),
            _ => None,
        })?;
        self.take_press(key).then_some(key)
    }

    /// Gives all input to a menu, or back to the game. While it is captured, ticks see every action
    /// as up. Afterwards they see only keys that are pressed anew.
    pub fn set_captured(&mut self, is_captured: bool) {
        if std::mem::replace(&mut self.is_captured, is_captured) && !is_captured {
            self.take_all();
        }
    }

    /// Returns whether a menu or a text entry has the input.
    pub fn is_captured(&self) -> bool {
        self.is_captured || self.text.is_some()
    }

    /// Starts to collect typed text, in the player's own keyboard layout, after `initial`. Until
    /// [`end_text_entry`](Self::end_text_entry), the input is [captured](Self::set_captured).
    #[doc(alias("text_input", "ime"))]
    pub fn start_text_entry(&mut self, initial: &str) {
        self.text = Some(initial.to_owned());
    }

    /// Returns the text so far, or `None` if no text entry is under way.
    pub fn text(&self) -> Option<&str> {
        self.text.as_deref()
    }

    /// Ends the text entry and returns its text, or returns `None` if there was none.
    pub fn end_text_entry(&mut self) -> Option<String> {
        let text = self.text.take()?;
        self.take_all();
        Some(text)
    }

    /// Iterates over the numbers of the gamepads that are plugged in.
    pub fn gamepads(&self) -> impl Iterator<Item = u8> {
        self.gamepads.iter().copied()
    }

    fn take_all(&mut self) {
        for state in self.states.values_mut() {
            state.take();
        }
    }
}

/// # For ticks
impl Devices {
    /// Sends the engine an [`Input`] for each of the first `players` players. Call it once before
    /// each tick.
    ///
    /// # Errors
    ///
    /// Returns an error if the [`Controls`](crate::Controls) plugin is missing.
    pub fn feed(&mut self, engine: &mut Engine, players: u8) -> Result<()> {
        // A load or an undo may have brought back a world in which an action is down.
        let states = engine.resource::<Players>().ok();
        let inputs = self.sample_after(engine, players, |player, bit| {
            states.and_then(|all| all.0.get(&player)).is_some_and(|state| state.now.is_down(bit))
        })?;
        for (input, player) in inputs.into_iter().zip(0..) {
            input.send(engine, player);
        }
        Ok(())
    }

    /// Like [`feed`](Self::feed), but returns the inputs instead of sending them to the engine. Use
    /// it in a network game.
    ///
    /// # Errors
    ///
    /// Returns an error if the [`Controls`](crate::Controls) plugin is missing.
    pub fn sample(&mut self, engine: &Engine, players: u8) -> Result<Vec<Input>> {
        self.sample_after(engine, players, |_, _| false)
    }

    /// `was_down` says whether the world has a player's action down, whatever was sampled last.
    fn sample_after(
        &mut self,
        engine: &Engine,
        players: u8,
        was_down: impl Fn(u8, usize) -> bool,
    ) -> Result<Vec<Input>> {
        let mut bindings = Vec::new();
        for player in 0..players {
            let actions = Bindings::of(engine, player)?.enumerate();
            bindings.extend(
                actions
                    .map(|(bit, (action, keys))| (bit, Binding { player, players, action, keys })),
            );
        }
        // An action must be up for one tick between two presses, even if they come from two
        // different keys. So while it is being released, its presses wait.
        let mut releasing = bindings.clone();
        releasing.retain(|&(bit, binding)| {
            self.states_of(binding).any(KeyState::is_being_released)
                || was_down(binding.player, bit)
                    && !self.states_of(binding).any(|state| state.was_sampled_down)
        });
        for (source, state) in &mut self.states {
            state.sample(releasing.iter().any(|(_, binding)| binding.includes(source)));
        }
        let mut inputs = vec![Input::default().with_pointer(self.pointer); players.into()];
        if !self.is_captured() {
            for (bit, binding) in bindings {
                let is_down = self.states_of(binding).any(|state| state.was_sampled_down);
                let strengths = self.states_of(binding).map(KeyState::sampled_strength);
                inputs[usize::from(binding.player)].set(
                    bit,
                    is_down,
                    strengths.fold(0.0, f32::max),
                );
            }
        }
        Ok(inputs)
    }

    fn states_of(&self, binding: Binding) -> impl Iterator<Item = &KeyState> {
        let bound = self.states.iter().filter(move |(source, _)| binding.includes(source));
        bound.map(|(_, state)| state)
    }
}

fn sources_of(key: Key) -> std::ops::RangeInclusive<Source> {
    Source::Key(key, 0)..=Source::Key(key, u8::MAX)
}
