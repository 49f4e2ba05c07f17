//! An entity as plain data.

use std::collections::BTreeMap;

use venus_ecs::EntityRef;

use crate::common::*;

/// A component type. The dense ones are in the order of their save names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    A,
    Link,
    Point,
    Glow,
    Sparse,
    Managed,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Value {
    A(A),
    Link(Link),
    Point(Point),
    Glow(Glow),
    Sparse(Sparse),
    Managed(Managed),
}

/// Evaluates `$body` with `$component` bound to the component inside a `Value`.
macro_rules! with_component {
    ($value:expr, |$component:ident| $body:expr) => {
        match $value {
            Value::A($component) => $body,
            Value::Link($component) => $body,
            Value::Point($component) => $body,
            Value::Glow($component) => $body,
            Value::Sparse($component) => $body,
            Value::Managed($component) => $body,
        }
    };
}
pub(super) use with_component;

impl Kind {
    pub fn is_dense(self) -> bool {
        matches!(self, Self::A | Self::Link | Self::Point)
    }
}

impl Value {
    pub fn kind(self) -> Kind {
        match self {
            Self::A(_) => Kind::A,
            Self::Link(_) => Kind::Link,
            Self::Point(_) => Kind::Point,
            Self::Glow(_) => Kind::Glow,
            Self::Sparse(_) => Kind::Sparse,
            Self::Managed(_) => Kind::Managed,
        }
    }

    fn of(component: &dyn Component) -> Self {
        (component.downcast_ref().copied().map(Self::A))
            .or_else(|| component.downcast_ref().copied().map(Self::Link))
            .or_else(|| component.downcast_ref().copied().map(Self::Point))
            .or_else(|| component.downcast_ref().copied().map(Self::Glow))
            .or_else(|| component.downcast_ref().copied().map(Self::Sparse))
            .or_else(|| component.downcast_ref().copied().map(Self::Managed))
            .expect("the test spawns no other type")
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Record {
    pub layer: i32,
    pub name: Option<String>,
    pub parent: Option<EntityId>,
    pub values: BTreeMap<Kind, Value>,
}

impl Record {
    pub fn new(layer: i32, values: impl IntoIterator<Item = Value>) -> Self {
        let values = values.into_iter().map(|value| (value.kind(), value)).collect();
        Self { layer, values, ..Self::default() }
    }

    pub fn of_entity(entity: EntityRef, parent: Option<EntityId>) -> Self {
        let record = Self::new(entity.layer(), entity.components().map(Value::of));
        Self { name: entity.name().map(String::from), parent, ..record }
    }

    pub fn of_bucket(bucket: &Entity) -> Self {
        let record = Self::new(bucket.layer(), bucket.components().map(Value::of));
        Self { name: bucket.name().map(String::from), ..record }
    }

    pub fn to_bucket(&self) -> Entity {
        let mut bucket = Entity::new().on_layer(self.layer);
        for &value in self.values.values() {
            bucket = with_component!(value, |component| bucket.with(component));
        }
        match &self.name {
            Some(name) => bucket.named(name),
            None => bucket,
        }
    }

    pub fn has(&self, kind: Kind) -> bool {
        self.values.contains_key(&kind)
    }

    pub fn set(&mut self, value: Value) {
        self.values.insert(value.kind(), value);
    }

    pub fn link(&self) -> Option<EntityId> {
        match self.values.get(&Kind::Link) {
            Some(&Value::Link(Link(target))) => Some(target),
            _ => None,
        }
    }
}
