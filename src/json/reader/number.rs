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

/// Reads a decimal without an exponent from the start of `text`, if that needs only one rounding:
/// its digits and its power of ten are both exact as an `f64` (Clinger's fast path). Returns its
/// length too.
#[inline]
pub fn exact_f64(text: &[u8]) -> Option<(f64, usize)> {
    const POWERS: [f64; 16] =
        [1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15];
    let is_negative = *text.first()? == b'-';
    let (mut at, mut digits) = (usize::from(is_negative), 0u64);
    let mut read_digits = |at: &mut usize| {
        let start = *at;
        while let Some(digit @ b'0'..=b'9') = text.get(*at) {
            digits = digits.wrapping_mul(10).wrapping_add(u64::from(digit - b'0'));
            *at += 1;
        }
        *at - start
    };
    let (whole, mut fraction) = (read_digits(&mut at), 0);
    if text.get(at) == Some(&b'.') {
        at += 1;
        fraction = read_digits(&mut at);
    }
    let goes_on = matches!(text.get(at), Some(b'-'..=b'9' | b'+' | b'e' | b'E'));
    if whole == 0 || whole + fraction >= POWERS.len() || goes_on {
        return None;
    }
    let value = digits as i64 as f64 / POWERS[fraction];
    Some((if is_negative { -value } else { value }, at))
}

#[inline]
pub fn exact_f32(text: &[u8]) -> Option<(f32, usize)> {
    // Rounding twice goes wrong only where the first result lies half way between two `f32`s.
    const DROPPED_BITS: u32 = f64::MANTISSA_DIGITS - f32::MANTISSA_DIGITS;
    let (value, len) = exact_f64(text)?;
    (value.to_bits().trailing_zeros() != DROPPED_BITS - 1).then_some((value as f32, len))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn short_decimals_are_read_as_std_reads_them() {
        let (mut rng, mut fast) = (fastrand::Rng::with_seed(1), 0);
        for _ in 0..100_000 {
            // Every other one is as near to the middle of two `f32`s as its digits allow.
            let low = rng.f32() * 10u32.pow(rng.u32(..9)) as f32;
            let middle = (f64::from(low) + f64::from(low.next_up())) / 2.0;
            let value = if rng.bool() { middle } else { -f64::from(low) };
            let text = format!("{value:.*}", rng.usize(..16));
            if let Some((read, len)) = exact_f64(text.as_bytes()) {
                assert_eq!(
                    (read.to_bits(), len),
                    (text.parse::<f64>().unwrap().to_bits(), text.len())
                );
            }
            if let Some((read, _)) = exact_f32(text.as_bytes()) {
                assert_eq!(read.to_bits(), text.parse::<f32>().unwrap().to_bits(), "{text}");
                fast += 1;
            }
        }
        assert!(fast > 50_000);
    }
}
