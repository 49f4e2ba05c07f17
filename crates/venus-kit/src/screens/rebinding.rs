//! The screens on which player 0 chooses keys.

use venus_app::prelude::*;

use super::running::{Running, Screen};

/// A player who has no Escape key cancels by waiting this long.
const WAIT_SECONDS: f32 = 5.0;

/// The question for a new key.
#[derive(Default)]
pub struct Prompt {
    action: String,
    seconds: f32,
}

impl Running {
    pub(super) fn controls(&mut self, game: &mut Game) -> Result<()> {
        self.heading("Controls");
        let mut chosen = None;
        for (action, keys) in Bindings::effective(&game.engine, 0)? {
            let keys: Vec<_> = keys.iter().map(|&key| self.say(&key_name(key))).collect();
            let keys = if keys.is_empty() { "-".to_owned() } else { keys.join(", ") };
            if self.ui.button_with(&self.say(&action_name(&action)), &keys) {
                chosen = Some(action);
            }
        }
        if let Some(action) = chosen {
            self.prompt = Prompt { action, seconds: WAIT_SECONDS };
            self.stack.push(Screen::Rebind);
            // Only a key that is pressed from now on counts.
            while game.devices.take_any_press().is_some() {}
        }
        if self.button("Restore defaults") {
            Bindings::reset(&mut game.engine, 0)?;
        }
        self.back_button();
        Ok(())
    }

    pub(super) fn rebind(&mut self) -> Result<()> {
        self.heading(&action_name(&self.prompt.action));
        self.ui.label(&self.say("Press a key or a button"));
        self.ui.label(&format!("{}", self.prompt.seconds.ceil().max(1.0)));
        Ok(())
    }

    /// A left click cancels, since a finger makes one too. So do the keys that pause the game.
    pub(super) fn listen(&mut self, game: &mut Game) -> Result<()> {
        self.prompt.seconds -= game.frame_seconds().min(0.1);
        let key = game.devices.take_any_press();
        if key.is_some() || self.prompt.seconds <= 0.0 {
            self.stack.pop();
        }
        match key {
            None | Some(Key::Escape | Key::GamepadStart | Key::MouseLeft) => Ok(()),
            Some(key) => bind(&mut game.engine, &self.prompt.action, key),
        }
    }
}

/// Gives an action a key in place of those that it has of the same kind. An action that had that key
/// loses it. If it would be left with none of that kind, it gets the replaced ones.
fn bind(engine: &mut Engine, action: &str, key: Key) -> Result<()> {
    let all = Bindings::effective(engine, 0)?;
    let is_alike = |other: &Key| kind(*other) == kind(key);
    let own = all.iter().filter(|(name, _)| name == action).flat_map(|(_, keys)| keys).copied();
    let (mut replaced, kept): (Vec<_>, Vec<_>) = own.partition(is_alike);
    replaced.retain(|&other| other != key);
    for (name, mut keys) in all {
        if name != action && keys.contains(&key) {
            keys.retain(|&other| other != key);
            if !keys.iter().any(is_alike) {
                keys.append(&mut replaced);
            }
            Bindings::bind(engine, 0, &name, keys)?;
        }
    }
    let mut keys = [kept, vec![key]].concat();
    keys.sort_by_key(|&key| kind(key));
    Bindings::bind(engine, 0, action, keys)
}

/// Tells the keyboard and mouse, a gamepad's buttons and its sticks apart.
fn kind(key: Key) -> (bool, bool) {
    let sticks = [Key::LeftStickUp..Key::LeftStickPress, Key::RightStickUp..Key::RightStickPress];
    (key.is_gamepad(), sticks.iter().any(|stick| stick.contains(&key)))
}

/// Turns `"move.left"` into `"Move left"`.
fn action_name(action: &str) -> String {
    let words = action.replace(['.', '_'], " ");
    let mut letters = words.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

/// Turns `Key::LeftShift` into `"Left Shift"`.
fn key_name(key: Key) -> String {
    let name =
        format!("{key:?}").replace("Key", "").replace("Kp", "Keypad").replace("Gamepad", "Pad");
    let mut words = String::new();
    for letter in name.replace("DPad", "D-pad").replace("LeftStick", "Stick").chars() {
        if !letter.is_lowercase() && words.ends_with(char::is_lowercase) {
            words.push(' ');
        }
        words.push(letter);
    }
    words
}
