//! The subsystem that enters and leaves levels as the player moves.

use std::marker::PhantomData;

use anyhow::{Result, ensure};

use crate::commands::Tick;
use crate::component::Component;
use crate::entity::EntityId;
use crate::error::short_name_of;
use crate::levels::world_position;
use crate::query::{Entities, Filtered, With};
use crate::serialize::SceneOptions;
use crate::subsystem::Subsystem;
use crate::world::Levels;

/// A level is left this many times as far away as it is entered, so that one at the limit doesn't flicker.
const LEAVING_FACTOR: f32 = 1.5;

/// A subsystem that keeps present the [placed](crate::Engine::place_level) levels near the entities that
/// have a `T`, for a world without loading screens.
///
/// At the end of a tick, it enters the levels that are within a distance of any of them, along x and y.
/// It leaves those that are half as far again from all. It does nothing while there is no `T`, or after
/// [`change_level`](crate::Engine::change_level) has gone to a level without a place, such as a house.
///
/// ```
/// # use serde::{Deserialize, Serialize};
/// # use venus_ecs::{LevelStreaming, Levels, Positioned, prelude::*};
/// # #[derive(Clone, Serialize, Deserialize, Component)]
/// # #[component(save = "at", position)]
/// # struct At([f32; 2]);
/// # impl Positioned for At {
/// #     fn position(&self) -> [f32; 2] { self.0 }
/// #     fn set_position(&mut self, position: [f32; 2]) { self.0 = position }
/// # }
/// # #[derive(Clone, Component)] struct Player;
/// # let mut engine = Engine::new();
/// for (name, x) in [("meadow", 0.0), ("forest", 640.0), ("hills", 1280.0)] {
///     engine.define_level(name, r#"{"entities": [{"components": {"at": [10, 10]}}]}"#)?;
///     engine.place_level(name, [x, 0.0], [640.0, 360.0])?;
/// }
/// engine.add_subsystem(LevelStreaming::<Player>::new(200.0).bind("player"))?;
/// engine.spawn((Player, At([500.0, 100.0])));
/// engine.step(0.1)?;
/// assert!(engine.resource::<Levels>()?.present().eq(["meadow", "forest"]));
/// # anyhow::Ok(())
/// ```
#[must_use]
#[doc(alias("chunks", "open_world"))]
pub struct LevelStreaming<T> {
    distance: f32,
    bound_name: Option<String>,
    positions: Vec<[f32; 2]>,
    marker: PhantomData<T>,
}

impl<T: Component> LevelStreaming<T> {
    /// Creates the subsystem, which is named `"level streaming"`. Make `distance` larger than half the view.
    pub fn new(distance: f32) -> Self {
        Self { distance, bound_name: None, positions: Vec::new(), marker: PhantomData }
    }

    /// [Binds](SceneOptions::bind) this name to the first entity with a `T`, in each level that is entered.
    pub fn bind(mut self, name: &str) -> Self {
        self.bound_name = Some(name.to_owned());
        self
    }
}

impl<T: Component> Subsystem for LevelStreaming<T> {
    fn name(&self) -> String {
        "level streaming".to_owned()
    }

    fn end(&mut self, entities: &mut Entities, tick: &mut Tick) -> Result<()> {
        let (distance, areas) = (self.distance, &entities.catalog().level_areas);
        ensure!(distance >= 0.0, "its distance is {distance}, and must be 0 or more");
        self.positions.clear();
        for id in entities.query::<Filtered<EntityId, With<T>>>() {
            let Some(position) = world_position(entities.structure, entities.stores, id) else {
                anyhow::bail!(
                    "entity {id} has a `{}` but no position: give it a component whose type has \
                     `#[component(position)]`",
                    short_name_of::<T>()
                );
            };
            self.positions.push(position);
        }
        let Some(levels) = tick.resources.get::<Levels>() else { return Ok(()) };
        let is_indoors =
            levels.present.iter().any(|it| it.replaced_all && !areas.contains_key(&it.name));
        if self.positions.is_empty() || is_indoors {
            return Ok(());
        }
        let floor = levels.present().find_map(|name| areas.get(name)).map_or(0, |area| area.floor);
        let (mut near, mut far) = (Vec::new(), Vec::new());
        for (name, area) in areas {
            let distances = self.positions.iter().map(|&position| area.distance_to(position));
            let nearest = distances.fold(f32::INFINITY, f32::min);
            match levels.find(name) {
                None if nearest <= distance && area.floor == floor => {
                    near.push((nearest, name.clone()))
                }
                Some(_) if nearest > distance * LEAVING_FACTOR => far.push(name.clone()),
                _ => {}
            }
        }
        if near.is_empty() && far.is_empty() {
            return Ok(());
        }
        // The last level of a floor stays, since nothing else says which floor the player is on.
        let placed = levels.present().filter(|name| areas.contains_key(*name)).count();
        if floor != 0 && near.is_empty() && placed == far.len() {
            return Ok(());
        }
        near.sort_by(|a, b| a.0.total_cmp(&b.0));
        let (bound_name, before) = (self.bound_name.clone(), levels.clone());
        tick.after_tick(move |engine| {
            // Earlier work may have changed the level. The next tick then decides anew.
            if !engine.resource::<Levels>()?.present().eq(before.present()) {
                return Ok(());
            }
            let players: Vec<_> = engine.query::<Filtered<EntityId, With<T>>>().collect();
            let mut options = SceneOptions::new();
            if let (Some(name), Some(&player)) = (bound_name, players.first()) {
                options = options.bind(&name, player);
            }
            for (_, name) in near {
                engine.enter_level(&name, &options)?;
            }
            far.iter().try_for_each(|name| Ok(engine.leave_level_without(name, &players)?))
        });
        Ok(())
    }
}
