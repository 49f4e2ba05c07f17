//! Two prefabs, and what an instance with overrides must hold.

use super::record::{Record, Value};
use crate::common::*;

pub fn base() -> Prefab {
    Prefab::new().on_layer(1).with((Point { x: 1.0, y: 2.0 }, Glow(3), Sparse(4)))
}

pub const DERIVED: &str = r#"{"prefabs": {
    "derived": {"extends": "base", "components": {"point": {"y": 5}, "managed": 6}}
}}"#;

#[derive(Clone, Debug)]
pub struct PrefabInstance {
    pub is_derived: bool,
    pub layer: Option<i32>,
    /// Adds a component as a typed value.
    pub a: Option<A>,
    /// Overrides one field as JSON.
    pub x: Option<f32>,
}

impl PrefabInstance {
    pub fn to_prefab(&self) -> Prefab {
        let mut prefab = Prefab::from(if self.is_derived { "derived" } else { "base" });
        if let Some(layer) = self.layer {
            prefab = prefab.on_layer(layer);
        }
        if let Some(a) = self.a {
            prefab = prefab.with(a);
        }
        if let Some(x) = self.x {
            prefab = prefab.set_json("point.x", x);
        }
        prefab
    }

    pub fn expected(&self) -> Record {
        let point = Point { x: self.x.unwrap_or(1.0), y: if self.is_derived { 5.0 } else { 2.0 } };
        let mut values = vec![Value::Point(point), Value::Glow(Glow(3)), Value::Sparse(Sparse(4))];
        values.extend(self.is_derived.then_some(Value::Managed(Managed(6))));
        values.extend(self.a.map(Value::A));
        Record::new(self.layer.unwrap_or(1), values)
    }
}
