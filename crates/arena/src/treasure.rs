//! Pickups, and the door that opens once the gems are gone.

use serde::{Deserialize, Serialize};
use venus_2d::prelude::*;
use venus_ecs::Filtered;

use crate::effects::puff;
use crate::hero::{HEARTS, Hero};
use crate::level::{self, Progress};

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize, Component)]
#[component(save = "pickup")]
#[serde(rename_all = "snake_case")]
pub enum Pickup {
    #[default]
    Gem,
    Heart,
}

#[derive(Clone, Default, Serialize, Deserialize, Component)]
#[component(save = "door")]
pub struct Door {
    /// The path of the next level, relative to this level's folder or to the assets.
    to: String,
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
        if gems_left(entities) > 0 {
            return Ok(());
        }
        for sprite in entities.query_mut::<Filtered<&mut Sprite, With<Door>>>() {
            sprite.play("open");
        }
        let contacts = tick.resource::<Contacts>()?;
        let entered = entities
            .query::<(EntityId, &Door)>()
            .find(|&(id, _)| contacts.of(id).any(|contact| entities.has::<Hero>(contact.b)));
        if let Some((_, door)) = entered {
            let (assets, to) = (self.0.clone(), door.to.clone());
            tick.after_tick(move |engine| level::enter(engine, &assets, &to));
        }
        Ok(())
    }
}
