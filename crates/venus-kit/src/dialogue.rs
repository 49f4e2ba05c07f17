//! A dialogue box, with typed-out text and choices.
//!
//! Conversations are configuration. Where the player is in one is saved, and ticks advance it from the
//! player's actions, so it can be recorded and rolled back. The pointer's place in the box depends on the
//! view, which is only for show, so a click is resolved outside the tick and enters it as an input event.

mod script;
mod state;
mod view;

use script::Conversations;
use serde::{Deserialize, Serialize};
pub use state::{Chose, Dialogue, DialogueEnded, StartDialogue};
use venus_2d::prelude::*;
use venus_ecs::TickPhase;
use view::{DialogueDrawer, Look};

use crate::theme::{Theme, sound};

/// The typing sound plays once for this many characters.
const CHARACTERS_PER_SOUND: f32 = 4.0;

/// The plugin that plays conversations. Its subsystem `"dialogue"` runs in the last phase.
///
/// ```
/// # use venus_kit::prelude::*;
/// # let mut engine = Engine::new();
/// engine.add_plugin(Controls::new().action("talk", [Key::Space]))?;
/// engine.add_plugin(Dialogues::new("talk"))?;
/// Dialogues::define(&mut engine, r#"{
///     "guard": [{"speaker": "Guard", "text": "The toll is {toll} coins.",
///                "choices": [{"text": "Pay", "next": "paid"}, {"text": "Leave"}]}],
///     "paid": [{"speaker": "Guard", "text": "Move along."}]
/// }"#)?;
/// engine.emit(StartDialogue::new("guard").with("toll", 3))?;
/// assert!(Dialogue::is_open(&engine));
/// # venus_ecs::anyhow::Ok(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Dialogues {
    action: String,
    speed: f32,
    look: Look,
}

/// What the pointer does to the box.
#[derive(Serialize, Deserialize)]
enum Pointing {
    Hover(usize),
    Click(Option<usize>),
}

impl Dialogues {
    /// Creates the plugin. Player 0's `action` skips the typing, goes on and chooses, and the axis
    /// `"move"` moves between choices.
    pub fn new(action: &str) -> Self {
        Self { action: action.to_owned(), speed: 45.0, look: Look::default() }
    }

    /// Sets the characters that are typed in a second, which is 45 by default.
    pub fn speed(self, speed: f32) -> Self {
        Self { speed, ..self }
    }

    /// Sets the look and sound of the box.
    pub fn theme(mut self, theme: Theme) -> Self {
        self.look.theme = theme;
        self
    }

    /// Puts the box at the bottom of the view. By default it is at the top, clear of touch controls.
    pub fn at_bottom(mut self) -> Self {
        self.look.is_at_bottom = true;
        self
    }

    /// Defines conversations from JSON that has a list of lines for each name. Those of other names stay.
    ///
    /// # Errors
    ///
    /// Returns an error if the text is invalid, or a `next` names no conversation. Nothing is then changed.
    pub fn define(engine: &mut Engine, json: &str) -> Result<()> {
        let mut all = engine.resource::<Conversations>().cloned().unwrap_or_default();
        all.extend(crate::data::read("kit:conversations", json)?)?;
        engine.insert_setting(all);
        Ok(())
    }

    /// Lets the mouse and touches work the box. Call it in each frame, before the ticks, as
    /// `Screens` does. Its clicks are recorded, but don't reach other players.
    pub fn follow_pointer(engine: &mut Engine, devices: &mut Devices, list: &DrawList) {
        if !Dialogue::is_open(engine) || devices.is_captured() {
            return;
        }
        let at = list.view().to_screen(devices.pointer);
        let choice = view::choice_at(engine, list.view().size, at);
        let Ok(look) = engine.resource_mut::<Look>() else { return };
        let has_moved = look.pointer.replace(at).is_some_and(|last| last.distance(at) > 0.25);
        let click = devices.take_press(Key::MouseLeft).then_some(Pointing::Click(choice));
        if let Some(event) = click.or(choice.filter(|_| has_moved).map(Pointing::Hover)) {
            // Sending can't fail, because the engine holds the receiver.
            let _ = engine.sender().send(event);
        }
    }
}

impl Plugin for Dialogues {
    fn build(self, engine: &mut Engine) -> Result<()> {
        ensure!(self.speed > 0.0, "the dialogue's speed is {}: it must be more than 0", self.speed);
        engine.require_plugin::<Controls>();
        engine.insert_resource(Dialogue::default());
        engine.insert_setting(self.look.clone());
        engine.register_event::<Pointing>("kit:dialogue-pointer")?;
        engine.register_event::<StartDialogue>("kit:start-dialogue")?;
        engine.add_subsystem_with(Talking(self), Options::new().phase(TickPhase::Last))?;
        Ok(engine.add_drawer(DialogueDrawer)?)
    }
}

struct Talking(Dialogues);

impl Talking {
    fn play(&self, tick: &mut Tick, name: fn(&Theme) -> &String) {
        if let Some(event) = sound(name(&self.0.look.theme)) {
            tick.emit(event);
        }
    }
}

impl Subsystem for Talking {
    fn name(&self) -> String {
        "dialogue".into()
    }

    fn init(&mut self, init: &mut Init<Self>) -> Result<()> {
        init.on(|_, start: &StartDialogue, _, tick| state::start(start, tick));
        init.on(|talking, pointing: &Pointing, _, tick| {
            let Some(mut place) = state::current(tick) else { return Ok(()) };
            match *pointing {
                Pointing::Hover(choice) => {
                    place.select(choice);
                    return place.store(tick);
                }
                Pointing::Click(Some(choice)) => place.select(choice),
                Pointing::Click(None) if place.offers_choices() => return Ok(()),
                Pointing::Click(None) => {}
            }
            talking.play(tick, |theme| &theme.press_sound);
            place.confirm(tick)
        });
        Ok(())
    }

    fn step(&mut self, _: &mut Group, tick: &mut Tick) -> Result<()> {
        let Some(mut place) = state::current(tick) else { return state::close_if_undefined(tick) };
        let (pad, before) = (Pad::of(tick, 0)?, place.typed());
        let sign = i32::from(pad.pressed("move.down")?) - i32::from(pad.pressed("move.up")?);
        if sign != 0 && place.offers_choices() {
            place.move_selection(sign);
            self.play(tick, |theme| &theme.focus_sound);
        }
        // The press that opened a line must not also skip it.
        if pad.pressed(&self.0.action)? && before > 0.0 {
            self.play(tick, |theme| &theme.press_sound);
            return place.confirm(tick);
        }
        place.type_on(self.0.speed * tick.dt());
        if (place.typed() / CHARACTERS_PER_SOUND).ceil() > (before / CHARACTERS_PER_SOUND).ceil() {
            self.play(tick, |theme| &theme.typing_sound);
        }
        place.store(tick)
    }
}
