//! Reads a number as the narrowest type that holds it exactly.

use std::str::FromStr;

use serde::de::Visitor;

use crate::json::JsonError;

enum Number {
    Small(u64),
    Signed(i64),
    Wide(u128),
    WideSigned(i128),
    Float(f64),
}

impl Number {
    /// For what is no `u64`. It isn't generic, and so is compiled once.
    fn of(token: &str, whole: bool) -> Result<Self, JsonError> {
        if let Ok(value @ ..0) = token.parse() {
            return Ok(Self::Signed(value));
        } else if let Ok(value) = token.parse() {
            return Ok(Self::Wide(value));
        } else if let Ok(value @ ..0) = token.parse() {
            return Ok(Self::WideSigned(value));
        }
        let value = float::<f64>(token)?;
        // From 2^53 on, the digits may already have been rounded.
        let is_exact = value.fract() == 0.0 && value.abs() < (1u64 << 53) as f64;
        let is_integer = whole && is_exact && !token.contains("e-") && !token.contains("E-");
        Ok(if is_integer { Self::Signed(value as i64) } else { Self::Float(value) })
    }
}

#[inline]
pub fn float<F: FromStr + Into<f64> + Copy>(token: &str) -> Result<F, JsonError> {
    let value = token.parse::<F>().ok().filter(|&value| value.into().is_finite());
    value.ok_or_else(|| {
        JsonError::new(format!("{token:.40} doesn't fit {}", std::any::type_name::<F>()))
    })
}

#[inline]
pub fn visit_number<'de, V: Visitor<'de>>(
    token: &str,
    whole: bool,
    visitor: V,
) -> Result<V::Value, JsonError> {
    match token.parse().map(Number::Small).or_else(|_| Number::of(token, whole))? {
        Number::Small(value) => visitor.visit_u64(value),
        Number::Signed(value) => visitor.visit_i64(value),
        Number::Wide(value) => visitor.visit_u128(value),
        Number::WideSigned(value) => visitor.visit_i128(value),
        Number::Float(value) => visitor.visit_f64(value),
    }
}
