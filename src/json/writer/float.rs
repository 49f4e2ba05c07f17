//! Writes finite floats. Checksums depend on their spelling, so it is fixed here.
//!
//! serde_json supplies the shortest digits that read back exactly. Its versions differ in when they
//! use an exponent and whether they sign it, so this module lays those digits out itself.

use std::ops::RangeInclusive;

use serde_json::ser::{CompactFormatter, Formatter};

/// The powers of ten that are written without an exponent.
const PLAIN_F32: RangeInclusive<i32> = -6..=12;
const PLAIN_F64: RangeInclusive<i32> = -5..=15;

#[inline]
pub fn write_f32(out: &mut Vec<u8>, value: f32) {
    // This is the one f32 whose shortest digits change on the way through an f64, as in a tagged enum.
    if value.abs() == 7.038531e-26 {
        return write_f64(out, value.into());
    }
    if write_whole(out, value.into()) {
        return;
    }
    let start = out.len();
    CompactFormatter.write_f32(out, value).expect("a Vec accepts every write");
    normalize(out, start, value.into(), PLAIN_F32);
}

#[inline]
pub fn write_f64(out: &mut Vec<u8>, value: f64) {
    if write_whole(out, value) {
        return;
    }
    let start = out.len();
    CompactFormatter.write_f64(out, value).expect("a Vec accepts every write");
    normalize(out, start, value, PLAIN_F64);
}

/// Writes a small whole number, whose digits need no search. Returns false for any other.
#[inline(always)]
fn write_whole(out: &mut Vec<u8>, value: f64) -> bool {
    let whole = value.abs() as u16;
    if f64::from(whole) != value.abs() {
        return false;
    }
    if value.is_sign_negative() {
        out.push(b'-');
    }
    match whole {
        ..10 => out.push(b'0' + whole as u8),
        _ => CompactFormatter.write_u16(out, whole).expect("a Vec accepts every write"),
    }
    out.extend_from_slice(b".0");
    true
}

/// Corrects the spelling of the number at `out[start..]`.
#[inline(always)]
fn normalize(out: &mut Vec<u8>, start: usize, value: f64, plain: RangeInclusive<i32>) {
    let is_ordinary = value == 0.0 || (1e-4..1e12).contains(&value.abs());
    if !is_ordinary || out[start..].iter().rev().take(4).any(|&byte| byte == b'e') {
        let text = respell(str::from_utf8(&out[start..]).expect("a number is ASCII"), plain);
        out.truncate(start);
        out.extend_from_slice(text.as_bytes());
    }
}

#[cold]
fn respell(text: &str, plain: RangeInclusive<i32>) -> String {
    let (sign, text) = text.split_at(usize::from(text.starts_with('-')));
    let (mantissa, exponent) = text.split_once('e').unwrap_or((text, "0"));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let padded = [whole, fraction].concat();
    let digits = padded.trim_matches('0');
    if digits.is_empty() {
        return format!("{sign}0.0");
    }
    let leading_zeros = padded.len() - padded.trim_start_matches('0').len();
    let exponent: i32 = exponent.parse().expect("an exponent is an integer");
    // The power of ten of the first digit.
    let power = exponent + whole.len() as i32 - leading_zeros as i32 - 1;
    let zeros = |count: usize| "0".repeat(count);
    if !plain.contains(&power) {
        let (first, rest) = digits.split_at(1);
        let point = if rest.is_empty() { "" } else { "." };
        format!("{sign}{first}{point}{rest}e{power:+}")
    } else if power < 0 {
        format!("{sign}0.{}{digits}", zeros(power.unsigned_abs() as usize - 1))
    } else {
        let whole_len = power as usize + 1;
        match digits.split_at_checked(whole_len) {
            Some((whole, fraction)) if !fraction.is_empty() => format!("{sign}{whole}.{fraction}"),
            _ => format!("{sign}{digits}{}.0", zeros(whole_len - digits.len())),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_of_a_number_gives_the_pinned_one() {
        for (spellings, plain, expected) in [
            (&["1e16", "1e+16", "10000000000000000.0"][..], PLAIN_F64, "1e+16"),
            (&["1.5e15", "1500000000000000.0"], PLAIN_F64, "1500000000000000.0"),
            (&["-1.25e13", "-12500000000000.0"], PLAIN_F32, "-1.25e+13"),
            (&["1e-6", "0.000001"], PLAIN_F32, "0.000001"),
            (&["1e-6", "0.000001"], PLAIN_F64, "1e-6"),
            (&["1.2345e2", "123.45"], PLAIN_F64, "123.45"),
            (&["-0e0", "-0.0"], PLAIN_F64, "-0.0"),
        ] {
            for text in spellings {
                assert_eq!(respell(text, plain.clone()), expected);
            }
        }
    }
}
