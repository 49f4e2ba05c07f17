//! Where the player is in a conversation, and how that goes on.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use venus_2d::TextStyle;
use venus_2d::prelude::*;

use super::script::{Conversations, Line};

/// The event that opens a conversation, and so ends any that is open.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct StartDialogue {
    conversation: String,
    values: BTreeMap<String, String>,
}

impl StartDialogue {
    /// Creates the event for the conversation with this name.
    pub fn new(conversation: &str) -> Self {
        Self { conversation: conversation.to_owned(), values: BTreeMap::new() }
    }

    /// Makes `{name}` stand for `value` in the texts. Colour tags in it are shown as they are.
    #[must_use]
    pub fn with(mut self, name: &str, value: impl ToString) -> Self {
        self.values.insert(name.to_owned(), value.to_string());
        self
    }
}

/// The event for a choice that the player has made.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Chose {
    /// The conversation that has the line.
    pub conversation: String,
    /// The index of the line.
    pub line: usize,
    /// The index of the choice.
    pub choice: usize,
}

/// The event for a dialogue that has closed.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct DialogueEnded {
    /// The name of the conversation that it ended in.
    pub conversation: String,
}

/// The resource that holds where the player is in a conversation.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, Component)]
#[component(save = "kit:dialogue", hints(resource, internal))]
pub struct Dialogue(Option<Open>);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Open {
    conversation: String,
    line: usize,
    values: BTreeMap<String, String>,
    /// The characters that have been typed out.
    typed: f32,
    choice: usize,
}

impl Dialogue {
    /// Returns whether a conversation is open. To stop a subsystem meanwhile, give it
    /// `Options::new().run_if(|resources| !Dialogue::is_open(resources))`.
    pub fn is_open(world: &impl ReadResources) -> bool {
        world.resource::<Self>().is_ok_and(|dialogue| dialogue.0.is_some())
    }
}

/// A copy of the open dialogue, with its line's values filled in.
pub struct Place {
    open: Open,
    pub line: Line,
    /// The names in the line that have no value.
    pub missing: Vec<String>,
    length: f32,
}

pub fn start(
    StartDialogue { conversation, values }: &StartDialogue,
    tick: &mut Tick,
) -> Result<()> {
    tick.resource::<Conversations>().unwrap_or(&Conversations::default()).check(conversation)?;
    let open = Open {
        conversation: conversation.clone(),
        line: 0,
        values: values.clone(),
        typed: 0.0,
        choice: 0,
    };
    if let Some(replaced) = tick.resource_mut::<Dialogue>()?.0.replace(open) {
        tick.emit(DialogueEnded { conversation: replaced.conversation });
    }
    Ok(())
}

/// Replaces each `{name}`. One that has no value stays, and is added to `missing`.
fn fill_in(text: &str, values: &BTreeMap<String, String>, missing: &mut Vec<String>) -> String {
    let mut parts = text.split('{');
    let mut filled = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let (name, rest) = part.split_once('}').unwrap_or(("", part));
        if let Some(value) = values.get(name) {
            // A player may have typed it. An invisible space keeps its brackets from making tags.
            filled.extend([&*value.replace('[', "[\u{200b}"), rest]);
        } else {
            missing.extend((!name.is_empty()).then(|| name.to_owned()));
            filled.extend(["{", part]);
        }
    }
    filled
}

pub fn current(world: &impl ReadResources) -> Option<Place> {
    let mut open = world.resource::<Dialogue>().ok()?.0.clone()?;
    let mut line =
        world.resource::<Conversations>().ok()?.line(&open.conversation, open.line)?.clone();
    let texts = line.choices.iter_mut().map(|choice| &mut choice.text);
    let mut missing = Vec::new();
    for text in texts.chain([&mut line.text, &mut line.speaker]) {
        *text = fill_in(text, &open.values, &mut missing);
    }
    // A patch may have removed choices.
    open.choice = open.choice.min(line.choices.len().saturating_sub(1));
    let length = TextStyle::default().count_characters(&line.text).max(1) as f32;
    Some(Place { open, line, missing, length })
}

/// Ends a dialogue that is past its last line, or whose conversation a patch has removed.
pub fn close_if_undefined(tick: &mut Tick) -> Result<()> {
    if Dialogue::is_open(tick)
        && current(tick).is_none()
        && let Some(open) = tick.resource_mut::<Dialogue>()?.0.take()
    {
        tick.emit(DialogueEnded { conversation: open.conversation });
    }
    Ok(())
}

impl Place {
    pub fn typed(&self) -> f32 {
        self.open.typed
    }

    pub fn selected(&self) -> usize {
        self.open.choice
    }

    pub fn is_typed(&self) -> bool {
        self.open.typed >= self.length
    }

    pub fn offers_choices(&self) -> bool {
        self.is_typed() && !self.line.choices.is_empty()
    }

    pub fn type_on(&mut self, characters: f32) {
        self.open.typed = (self.open.typed + characters).min(self.length);
    }

    pub fn select(&mut self, choice: usize) {
        if choice < self.line.choices.len() {
            self.open.choice = choice;
        }
    }

    pub fn move_selection(&mut self, sign: i32) {
        self.select(
            (self.open.choice as i32 + sign).rem_euclid(self.line.choices.len() as i32) as usize
        );
    }

    /// Types the rest of the line, or else goes on from it.
    pub fn confirm(mut self, tick: &mut Tick) -> Result<()> {
        if !self.is_typed() {
            self.open.typed = self.length;
            return self.store(tick);
        }
        let (chosen, open) = (self.line.choices.get(self.open.choice), &mut self.open);
        if chosen.is_some() {
            tick.emit(Chose {
                conversation: open.conversation.clone(),
                line: open.line,
                choice: open.choice,
            });
        }
        (open.line, open.typed, open.choice) = (open.line + 1, 0.0, 0);
        if let Some(next) =
            chosen.and_then(|choice| choice.next.as_ref()).or(self.line.next.as_ref())
        {
            (open.conversation, open.line) = (next.clone(), 0);
        }
        self.store(tick)?;
        close_if_undefined(tick)
    }

    pub fn store(self, tick: &mut Tick) -> Result<()> {
        tick.resource_mut::<Dialogue>()?.0 = Some(self.open);
        Ok(())
    }
}
