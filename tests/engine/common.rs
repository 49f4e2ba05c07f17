use std::cell::RefCell;
use std::collections::BTreeMap;
use std::fmt::Debug;
use std::rc::Rc;

pub use serde::{Deserialize, Serialize};
use venus_ecs::Manager;
pub use venus_ecs::prelude::*;
pub use venus_ecs::{Error, LoadError, LoadProblem, SaveError};

macro_rules! saved {
    ($($name:literal struct $Type:ident $fields:tt;)*) => {$(
        #[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, Component)]
        #[component(save = $name)]
        pub struct $Type $fields;
    )*};
}

saved! {
    "a" struct A(pub i32);
    "b" struct B(pub i32);
    "c" struct C(pub i32);
    "link" struct Link(pub EntityId);
    "score" struct Score(pub i32);
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, Component)]
#[component(save = "tag")]
pub struct Tag;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, Component)]
#[component(save = "point")]
pub struct Point {
    pub x: f32,
    pub y: f32,
}

#[derive(Clone, Copy, Debug, PartialEq, Component)]
#[component(transient)]
pub struct Glow(pub i32);

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, Component)]
#[component(save = "sparse", sparse)]
pub struct Sparse(pub i32);

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, Component)]
#[component(save = "managed", manager = InMap)]
pub struct Managed(pub i32);

#[derive(Clone, Default)]
pub struct InMap(BTreeMap<EntityId, Managed>);

impl Manager<Managed> for InMap {
    fn get(&self, id: EntityId) -> Option<&Managed> {
        self.0.get(&id)
    }

    fn get_mut(&mut self, id: EntityId) -> Option<&mut Managed> {
        self.0.get_mut(&id)
    }

    fn add(&mut self, id: EntityId, value: Managed) {
        self.0.insert(id, value);
    }

    fn remove(&mut self, id: EntityId) -> Option<Managed> {
        self.0.remove(&id)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Component)]
pub struct NeverRegistered(pub i32);

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ping(pub i32);

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pong(pub i32);

#[derive(Clone, Default)]
pub struct Log(Rc<RefCell<Vec<String>>>);

impl Log {
    pub fn add(&self, line: impl ToString) -> Result<()> {
        self.0.borrow_mut().push(line.to_string());
        Ok(())
    }

    pub fn take(&self) -> String {
        self.0.take().join(", ")
    }
}

type Step = Box<dyn FnMut(&mut Group, &mut Tick) -> Result<()>>;

/// A subsystem made of a closure.
pub struct Steps(&'static str, Requirements, Step);

pub fn steps(
    name: &'static str,
    requirements: Requirements,
    step: impl FnMut(&mut Group, &mut Tick) -> Result<()> + 'static,
) -> Steps {
    Steps(name, requirements, Box::new(step))
}

pub fn once_a_tick(
    name: &'static str,
    step: impl FnMut(&mut Group, &mut Tick) -> Result<()> + 'static,
) -> Steps {
    steps(name, Requirements::none(), step)
}

impl Subsystem for Steps {
    fn name(&self) -> String {
        self.0.into()
    }

    fn requirements(&self) -> Requirements {
        self.1.clone()
    }

    fn step(&mut self, group: &mut Group, tick: &mut Tick) -> Result<()> {
        self.2(group, tick)
    }
}

type Handle<E> = Box<dyn FnMut(&E, &mut Entities, &mut Tick) -> Result<()>>;

/// A subsystem made of one handler.
pub struct Handles<E>(&'static str, Handle<E>);

pub fn handles<E>(
    name: &'static str,
    handle: impl FnMut(&E, &mut Entities, &mut Tick) -> Result<()> + 'static,
) -> Handles<E> {
    Handles(name, Box::new(handle))
}

impl<E: 'static> Subsystem for Handles<E> {
    fn name(&self) -> String {
        self.0.into()
    }

    fn init(&mut self, init: &mut Init<Self>) -> Result<()> {
        init.on(|own, event: &E, entities, tick| own.1(event, entities, tick));
        Ok(())
    }
}

/// Logs each `E` that it gets, after its own name.
pub fn logs<E: Debug>(name: &'static str, log: &Log) -> Handles<E> {
    let log = log.clone();
    handles(name, move |event: &E, _, _| log.add(format!("{name} {event:?}")))
}

pub fn values_of_a(engine: &Engine) -> Vec<i32> {
    engine.query::<&A>().map(|a| a.0).collect()
}

pub fn reloaded(engine: &Engine) -> Engine {
    let mut loaded = Engine::new();
    loaded.deserialize(&engine.serialize().unwrap()).unwrap();
    loaded
}

#[track_caller]
pub fn load_error(text: &str) -> LoadError {
    match Engine::new().deserialize(text) {
        Err(Error::Load(error)) => *error,
        other => panic!("{text} gave {other:?}"),
    }
}

#[track_caller]
pub fn assert_says<T: Debug>(outcome: Result<T, Error>, parts: &[&str]) {
    let message = outcome.unwrap_err().to_string();
    for part in parts {
        assert!(message.contains(part), "{part:?} is not in: {message}");
    }
}
