//! The list of contacts, and the events for those that begin and end.

use glam::Vec2;
use serde::{Deserialize, Serialize};
use venus_ecs::prelude::*;

/// A contact between two entities whose colliders touch. All the tiles of a tile map count as one
/// collider.
#[doc(alias = "Collision")]
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Contact {
    /// The first entity. In an event or in [`Contacts`], it is the one with the lower id.
    pub a: EntityId,
    /// The second entity.
    pub b: EntityId,
    /// The unit normal, which points from `a` to `b`.
    pub normal: Vec2,
    /// How far the colliders overlapped when the contact was found. It is 0 if they only touch, or
    /// if they met while moving.
    #[doc(alias = "penetration")]
    pub depth: f32,
}

impl Contact {
    pub(super) fn new(a: EntityId, b: EntityId, normal: Vec2, distance: f32) -> Self {
        let contact = Self { a, b, normal, depth: if distance < 0.0 { -distance } else { 0.0 } };
        if a <= b { contact } else { contact.swapped() }
    }

    /// Returns the contact in both orders, so that one test finds a player and a coin whichever of
    /// them is `a`.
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

/// The event for two entities that touch, and didn't in the previous tick.
#[doc(alias("CollisionStarted", "BeginContact"))]
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ContactBegan(pub Contact);

/// The event for two entities that no longer touch. It holds their last contact. Either entity may
/// have been despawned.
#[doc(alias("CollisionEnded", "EndContact"))]
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ContactEnded(pub Contact);

/// The resource that lists the last tick's contacts. It is saved, so a load repeats no event.
#[derive(Clone, Debug, Default, Serialize, Deserialize, Component)]
#[component(save = "2d:contacts", hints(resource, internal))]
pub struct Contacts(Vec<Contact>);

impl Contacts {
    /// Iterates over all contacts, in the order of their ids.
    pub fn iter(&self) -> impl Iterator<Item = Contact> {
        self.0.iter().copied()
    }

    /// Iterates over the entity's contacts, each with that entity as `a`. This searches all
    /// contacts.
    pub fn of(&self, id: EntityId) -> impl Iterator<Item = Contact> {
        self.iter().flat_map(Contact::both_ways).filter(move |contact| contact.a == id)
    }

    /// Restores the order by ids, which changes when a scene gives the entities new ids. It also
    /// drops the contacts of a world that a load has replaced, whose ids now have no slot.
    pub(super) fn tidy(&mut self) {
        let has_slot = |id: EntityId| id.slot() != EntityId::NONE.slot();
        self.0.retain(|contact| has_slot(contact.a) || has_slot(contact.b));
        for contact in &mut self.0 {
            if contact.a > contact.b {
                *contact = contact.swapped();
            }
        }
        self.0.sort_by_key(Contact::pair);
    }

    pub(super) fn contains(&self, contact: &Contact) -> bool {
        self.0.binary_search_by_key(&contact.pair(), Contact::pair).is_ok()
    }

    /// Replaces the list with `current`, keeping the deepest contact of each pair. Emits every
    /// [`ContactEnded`], and then every [`ContactBegan`].
    pub(super) fn replace(&mut self, current: &mut Vec<Contact>, queue: &mut Queue) {
        // All these entities are alive, so sorting by slot gives the order of their ids, and is
        // faster.
        current.sort_by_key(|contact| (contact.a.slot() as u64) << 32 | contact.b.slot() as u64);
        current.dedup_by(|next, kept| {
            let is_same_pair = next.pair() == kept.pair();
            if is_same_pair && next.depth > kept.depth {
                *kept = *next;
            }
            is_same_pair
        });
        // Often nothing has begun or ended.
        if self.0.iter().map(Contact::pair).eq(current.iter().map(Contact::pair)) {
            std::mem::swap(&mut self.0, current);
            return;
        }
        for contact in difference(&self.0, current) {
            queue.emit(ContactEnded(contact));
        }
        for contact in difference(current, &self.0) {
            queue.emit(ContactBegan(contact));
        }
        std::mem::swap(&mut self.0, current);
    }
}

/// Returns the contacts in `these` whose pair isn't in `others`. Both lists must be sorted.
fn difference(these: &[Contact], others: &[Contact]) -> impl Iterator<Item = Contact> {
    let mut others = others.iter().map(Contact::pair).peekable();
    these.iter().copied().filter(move |contact| {
        while others.next_if(|&other| other < contact.pair()).is_some() {}
        others.peek() != Some(&contact.pair())
    })
}
