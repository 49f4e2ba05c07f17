//! Levels that remember, and what their tests share.

mod large_values;
mod model;
mod patches;
mod references;
mod rewinding;
mod saves;
mod several;
mod visits;

use venus_ecs::{LevelEntered, Levels, Positioned};

use crate::common::*;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, Component)]
#[component(save = "spot", position)]
struct At([f32; 2]);

impl Positioned for At {
    fn position(&self) -> [f32; 2] {
        self.0
    }

    fn set_position(&mut self, position: [f32; 2]) {
        self.0 = position;
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, Component)]
#[component(save = "monster stats")]
struct Stats {
    health: i32,
    speed: i32,
}

fn level(entities: &str) -> String {
    format!(r#"{{"entities": [{entities}]}}"#)
}

/// A player in the level "room", beside an empty level "yard".
struct Game {
    engine: Engine,
    player: EntityId,
}

impl Game {
    fn new(room: &str) -> Self {
        Self::with(room, |_| {})
    }

    fn with(room: &str, set_up: impl FnOnce(&mut Engine)) -> Self {
        let mut engine = Self::engine(room);
        set_up(&mut engine);
        let player = engine.spawn(Entity::new().named("hero").with(At([0.0; 2])));
        let mut game = Self { engine, player };
        game.go("room");
        game
    }

    fn engine(room: &str) -> Engine {
        let mut engine = Engine::new();
        engine.define_level("room", &level(room)).unwrap();
        engine.define_level("yard", &level("")).unwrap();
        engine
    }

    fn options(&self) -> SceneOptions {
        SceneOptions::new().bind("player", self.player)
    }

    #[track_caller]
    fn go(&mut self, name: &str) -> LevelEntered {
        let entered = self.engine.change_level(name, &self.options()).unwrap();
        self.engine.__validate().unwrap();
        entered
    }

    #[track_caller]
    fn leave_and_return(&mut self) {
        self.go("yard");
        assert_eq!(self.go("room").conflicts, []);
    }

    /// Leaves, saves, and returns in a build that has another room. Gives the conflicts' messages.
    #[track_caller]
    fn patch(&mut self, room: &str) -> Vec<String> {
        self.go("yard");
        self.load_with(room);
        self.go("room").conflicts.iter().map(ToString::to_string).collect()
    }

    #[track_caller]
    fn load_with(&mut self, room: &str) {
        let save = self.engine.serialize().unwrap();
        self.engine = Self::engine(room);
        self.engine.deserialize(&save).unwrap();
        assert_eq!(self.engine.serialize().unwrap(), save);
    }

    #[track_caller]
    fn id(&self, name: &str) -> EntityId {
        self.engine.find(name).unwrap_or_else(|| panic!("there is no {name}"))
    }

    #[track_caller]
    fn json(&self, name: &str, path: &str) -> String {
        self.engine.get_json(self.id(name), path).unwrap()
    }

    #[track_caller]
    fn set(&mut self, name: &str, path: &str, json: &str) {
        self.engine.set_json(self.id(name), path, json).unwrap();
    }

    #[track_caller]
    fn despawn(&mut self, name: &str) {
        self.engine.despawn(self.id(name));
    }

    #[track_caller]
    fn target_of(&self, name: &str) -> Option<&str> {
        self.name_of(self.engine.get::<Link>(self.id(name)).unwrap().0)
    }

    fn name_of(&self, id: EntityId) -> Option<&str> {
        self.engine.entity(id)?.name()
    }

    fn layer_of(&self, id: EntityId) -> Option<i32> {
        Some(self.engine.entity(id)?.layer())
    }

    fn names(&self) -> String {
        let mut names: Vec<_> =
            self.engine.ids().map(|id| self.name_of(id).unwrap_or("?")).collect();
        names.sort_unstable();
        names.join(" ")
    }

    fn levels(&self) -> &Levels {
        self.engine.resource().unwrap()
    }

    fn remembered(&self) -> String {
        self.engine.resource_json("venus:levels.left.room").unwrap()
    }
}
