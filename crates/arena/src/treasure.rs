//! Pickups, and the doors, most of which open once the gems are gone.

use venus_app::prelude::*;

use crate::effects::puff;
use crate::hero::{HEARTS, Hero};
use crate::level::{self, Door, Progress};

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize, Component)]
#[component(save = "pickup")]
#[serde(rename_all = "snake_case")]
pub enum Pickup {
    #[default]
    Gem,
    Heart,
}

pub fn gems_left(entities: &Entities) -> usize {
    entities.query::<&Pickup>().filter(|&&pickup| pickup == Pickup::Gem).count()
}

pub struct Treasure(pub Assets);

impl Treasure {
    fn pick_up(
        &mut self,
        ContactBegan(contact): &ContactBegan,
        entities: &mut Entities,
        tick: &mut Tick,
    ) -> Result<()> {
        for contact in contact.both_ways() {
            let (pickup, at) = (
                entities.get::<Pickup>(contact.b).copied(),
                Transform::in_world(entities, contact.b),
            );
            if let (Some(hero), Some(pickup)) = (entities.get_mut::<Hero>(contact.a), pickup) {
                match pickup {
                    Pickup::Gem => tick.resource_mut::<Progress>()?.score += 10,
                    Pickup::Heart => hero.hearts = HEARTS,
                }
                let pitch = if pickup == Pickup::Gem { 1.0 } else { 0.75 };
                tick.emit(PlaySound::new("gem").with_pitch(pitch).at(at.position));
                tick.despawn(contact.b);
                puff(at.position, tick)?;
            }
        }
        Ok(())
    }
}

impl Subsystem for Treasure {
    fn init(&mut self, init: &mut Init<Self>) -> Result<()> {
        init.on(Self::pick_up);
        Ok(())
    }

    fn end(&mut self, entities: &mut Entities, tick: &mut Tick) -> Result<()> {
        let is_cleared = gems_left(entities) == 0;
        let (contacts, mut touched) = (tick.resource::<Contacts>()?, Vec::new());
        for (id, door, sprite) in entities.query_mut::<(EntityId, &Door, Option<&mut Sprite>)>() {
            if is_cleared || door.open {
                if let Some(sprite) = sprite {
                    sprite.play("open");
                }
                touched.extend(contacts.of(id).map(|contact| (contact.b, door.clone())));
            }
        }
        if let Some((_, door)) = touched.into_iter().find(|&(id, _)| entities.has::<Hero>(id)) {
            let assets = self.0.clone();
            tick.after_tick(move |engine| level::enter(engine, &assets, &door));
        }
        Ok(())
    }
}
