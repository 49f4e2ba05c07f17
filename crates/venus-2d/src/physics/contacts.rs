//! Who touches whom, and the events when that changes.

use glam::Vec2;
use serde::{Deserialize, Serialize};
use venus_ecs::prelude::*;

/// Two entities whose colliders touch. For a tile map it stands for all its tiles.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Contact {
    /// One entity. In an event or in [`Contacts`], the one with the lower id.
    pub a: EntityId,
    /// The other.
    pub b: EntityId,
    /// Of length 1, from `a` to `b`.
    pub normal: Vec2,
    /// How far they overlapped when they were found; 0 if they only touch, or met on the way.
    pub depth: f32,
}

impl Contact {
    pub(super) fn new(a: EntityId, b: EntityId, normal: Vec2, distance: f32) -> Self {
        let contact = Self { a, b, normal, depth: if distance < 0.0 { -distance } else { 0.0 } };
        if a <= b { contact } else { contact.swapped() }
    }

    /// Itself, and itself as `b` sees it: to ask once whether one is a coin and the other a player.
    pub fn both_ways(self) -> [Self; 2] {
        [self, self.swapped()]
    }

    fn swapped(self) -> Self {
        Self { a: self.b, b: self.a, normal: -self.normal, ..self }
    }

    fn pair(&self) -> (EntityId, EntityId) {
        (self.a, self.b)
    }
}

/// The event that two entities touch, which didn't in the tick before.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ContactBegan(pub Contact);

/// The event that two entities touch no longer, with their last contact. Either may be dead.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ContactEnded(pub Contact);

/// The resource that lists the last tick's contacts. It is saved, so a load repeats no event.
#[derive(Clone, Debug, Default, Serialize, Deserialize, Component)]
#[component(save = "2d:contacts")]
pub struct Contacts(Vec<Contact>);

impl Contacts {
    /// All of them, by ids.
    pub fn iter(&self) -> impl Iterator<Item = Contact> {
        self.0.iter().copied()
    }

    /// The entity's, each with it as `a`. It looks at every contact.
    pub fn of(&self, id: EntityId) -> impl Iterator<Item = Contact> {
        self.iter().flat_map(Contact::both_ways).filter(move |contact| contact.a == id)
    }

    /// A scene gives them new ids.
    pub(super) fn sort(&mut self) {
        self.0
            .iter_mut()
            .filter(|contact| contact.a > contact.b)
            .for_each(|contact| *contact = contact.swapped());
        self.0.sort_by_key(Contact::pair);
    }

    pub(super) fn has(&self, contact: &Contact) -> bool {
        self.0.binary_search_by_key(&contact.pair(), Contact::pair).is_ok()
    }

    /// Takes the deepest of each pair's `touches`, and emits the ends and then the beginnings.
    pub(super) fn replace(&mut self, touches: &mut Vec<Contact>, queue: &mut Queue) {
        // All are alive, so their slots sort as their ids do, and faster.
        touches.sort_by_key(|contact| (contact.a.slot() as u64) << 32 | contact.b.slot() as u64);
        touches.dedup_by(|next, kept| {
            let is_same = next.pair() == kept.pair();
            if is_same && next.depth > kept.depth {
                *kept = *next;
            }
            is_same
        });
        only_in(&self.0, touches).for_each(|contact| queue.emit(ContactEnded(contact)));
        only_in(touches, &self.0).for_each(|contact| queue.emit(ContactBegan(contact)));
        std::mem::swap(&mut self.0, touches);
    }
}

fn only_in(these: &[Contact], others: &[Contact]) -> impl Iterator<Item = Contact> {
    let mut others = others.iter().map(Contact::pair).peekable();
    these.iter().copied().filter(move |contact| {
        while others.next_if(|&other| other < contact.pair()).is_some() {}
        others.peek() != Some(&contact.pair())
    })
}
