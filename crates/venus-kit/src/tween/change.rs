//! One field that a tween changes.

use serde::{Deserialize, Serialize};
use venus_2d::prelude::*;

use super::TweenValue;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Change {
    path: String,
    /// If it is left out, it is filled in from the field.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    from: Option<TweenValue>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    to: Option<TweenValue>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    by: Option<TweenValue>,
    /// Whether the field holds whole numbers. It is found out when the change first begins.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    whole: Option<bool>,
}

impl Change {
    pub fn new(
        path: &str,
        from: Option<TweenValue>,
        to: Option<TweenValue>,
        by: Option<TweenValue>,
    ) -> Self {
        Self { path: path.to_owned(), from, to, by, whole: None }
    }

    /// Sets the field to its value after this `part` of the change.
    pub fn apply(&mut self, group: &mut Group, id: EntityId, part: f32) -> Result<()> {
        let applied = self.begin(group, id).and_then(|()| self.write(group, id, part.into()));
        applied.with_context(|| format!("can't change {:?}", self.path))
    }

    fn begin(&mut self, group: &Group, id: EntityId) -> Result<()> {
        if self.whole.is_some() && self.from.is_some() {
            return Ok(());
        }
        match (group.get_json(id, &self.path), &self.from) {
            // Saves leave some fields out while they have their defaults.
            (Err(_), Some(_)) => self.whole = Some(false),
            (Ok(json), Some(_)) if json == "null" => self.whole = Some(false),
            (Ok(json), None) if json == "null" => {
                bail!("it has no value to start from: use `between`")
            }
            (json, _) => {
                let (now, is_whole) = TweenValue::parse(&json?)?;
                self.from.get_or_insert(now);
                self.whole = Some(is_whole);
            }
        }
        Ok(())
    }

    fn write(&self, group: &mut Group, id: EntityId, part: f64) -> Result<()> {
        let (Some(from), (Some(goal), None) | (None, Some(goal))) =
            (&self.from, (&self.to, &self.by))
        else {
            bail!("give it either `to` or `by`");
        };
        ensure!(from.is_like(goal), "it is {}, so {} doesn't fit it", from.json(), goal.json());
        let number = |index| {
            let (from, goal) = (from.get(index).unwrap_or(0.0), goal.get(index).unwrap_or(0.0));
            let to = if self.by.is_some() { from + goal } else { goal };
            // A whole number doesn't overshoot, since that might leave its type's range.
            let part = if self.whole == Some(true) { part.clamp(0.0, 1.0) } else { part };
            let blend = if part == 1.0 { to } else { from + (to - from) * part };
            // Adding 0 turns -0 into 0, which an unsigned type takes.
            if self.whole == Some(true) { blend.round() + 0.0 } else { blend }
        };
        let mut indices = (0..).take_while(|&index| from.get(index).is_some());
        ensure!(indices.all(|index| number(index).is_finite()), "its values must be finite");
        // Most tweens move something, which needn't go through JSON.
        if let Some(field) = self.path.strip_prefix("2d:transform.")
            && let Some(transform) = group.get_mut::<Transform>(id)
        {
            match (field, from.get(1)) {
                ("position", Some(_)) => {
                    transform.position = vec2(number(0) as f32, number(1) as f32)
                }
                ("position.x", None) => transform.position.x = number(0) as f32,
                ("position.y", None) => transform.position.y = number(0) as f32,
                ("rotation", None) => transform.rotation = number(0) as f32,
                // A curve that overshoots must not make it negative.
                ("scale", None) => transform.scale = number(0).max(0.0) as f32,
                _ => group.set_json(id, &self.path, &from.json_with(number))?,
            }
            return Ok(());
        }
        Ok(group.set_json(id, &self.path, &from.json_with(number))?)
    }
}
