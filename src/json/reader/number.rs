//! Reads a number as the narrowest type that holds it exactly.

use std::str::FromStr;

use serde::de::Visitor;

use crate::json::JsonError;

enum Number {
    U64(u64),
    I64(i64),
    U128(u128),
    I128(i128),
    F64(f64),
}

impl Number {
    /// Parses a number that is not a `u64`. This is not generic, so it is compiled only once.
    fn parse(token: &str, wants_integer: bool) -> Result<Self, JsonError> {
        if let Ok(value @ ..0) = token.parse() {
            return Ok(Self::I64(value));
        } else if let Ok(value) = token.parse() {
            return Ok(Self::U128(value));
        } else if let Ok(value @ ..0) = token.parse() {
            return Ok(Self::I128(value));
        }
        let value = float::<f64>(token)?;
        // From 2^53 on, the digits may already have been rounded.
        let is_exact = value.fract() == 0.0 && value.abs() < (1u64 << 53) as f64;
        let is_integer =
            wants_integer && is_exact && !token.contains("e-") && !token.contains("E-");
        Ok(if is_integer { Self::I64(value as i64) } else { Self::F64(value) })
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
    wants_integer: bool,
    visitor: V,
) -> Result<V::Value, JsonError> {
    match token.parse().map(Number::U64).or_else(|_| Number::parse(token, wants_integer))? {
        Number::U64(value) => visitor.visit_u64(value),
        Number::I64(value) => visitor.visit_i64(value),
        Number::U128(value) => visitor.visit_u128(value),
        Number::I128(value) => visitor.visit_i128(value),
        Number::F64(value) => visitor.visit_f64(value),
    }
}
