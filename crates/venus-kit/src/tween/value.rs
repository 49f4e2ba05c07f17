//! The values that a tween can blend.

use serde::{Deserialize, Serialize};
use venus_2d::prelude::*;
use venus_ecs::serde_json::{self, Value};

/// A number, a list of numbers such as a vector, or a colour. A [`Tween`](crate::Tween)'s methods make
/// one with `From`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct TweenValue(Kind);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(
    untagged,
    expecting = "expected a number, a list of numbers, or a colour such as \"#ff8000\""
)]
enum Kind {
    Number(f64),
    List(Vec<f64>),
    Color(Color),
}

macro_rules! from_numbers {
    ($($Number:ty),*) => {$(
        impl From<$Number> for TweenValue {
            fn from(number: $Number) -> Self {
                Self(Kind::Number(number.into()))
            }
        }
    )*};
}
from_numbers!(f32, f64, i32, u32);

impl From<Vec2> for TweenValue {
    fn from(vector: Vec2) -> Self {
        vector.to_array().into()
    }
}

impl<const N: usize> From<[f32; N]> for TweenValue {
    fn from(numbers: [f32; N]) -> Self {
        Self(Kind::List(numbers.map(f64::from).into()))
    }
}

impl From<Color> for TweenValue {
    fn from(color: Color) -> Self {
        Self(Kind::Color(color))
    }
}

impl TweenValue {
    /// Reads a field's JSON, and also returns whether the field holds only whole numbers.
    pub(super) fn parse(json: &str) -> Result<(Self, bool)> {
        let value: Value = serde_json::from_str(json)?;
        let numbers = value.as_array().map_or(std::slice::from_ref(&value), Vec::as_slice);
        let is_whole = numbers.iter().all(|number| !number.is_f64());
        let parsed = Self::deserialize(&value).ok();
        Ok((
            parsed.with_context(|| format!("it is {json}, and not numbers or a colour"))?,
            is_whole,
        ))
    }

    /// Returns one of its numbers, or a colour's channel.
    pub(super) fn get(&self, index: usize) -> Option<f64> {
        match &self.0 {
            Kind::Number(number) => (index == 0).then_some(*number),
            Kind::List(numbers) => numbers.get(index).copied(),
            Kind::Color(Color(channels)) => channels.get(index).map(|&channel| channel.into()),
        }
    }

    pub(super) fn is_like(&self, other: &Self) -> bool {
        match (&self.0, &other.0) {
            (Kind::List(own), Kind::List(other)) => own.len() == other.len(),
            (own, other) => std::mem::discriminant(own) == std::mem::discriminant(other),
        }
    }

    /// Returns the JSON of a value of this kind, which has the numbers that `number` gives for each index.
    pub(super) fn json_with(&self, number: impl Fn(usize) -> f64) -> String {
        match &self.0 {
            Kind::Number(_) => number(0).to_string(),
            Kind::List(numbers) => {
                let texts: Vec<_> =
                    (0..numbers.len()).map(|index| number(index).to_string()).collect();
                format!("[{}]", texts.join(","))
            }
            Kind::Color(_) => {
                let color = Color(std::array::from_fn(|index| number(index).round() as u8));
                format!("\"{}\"", String::from(color))
            }
        }
    }

    pub(super) fn json(&self) -> String {
        self.json_with(|index| self.get(index).unwrap_or(0.0))
    }
}
