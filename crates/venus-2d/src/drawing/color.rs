//! A colour.

use std::ops::Mul;

use serde::{Deserialize, Serialize};

/// A colour as red, green, blue and alpha. It is saved as `"#rrggbb"` or `"#rrggbbaa"`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Color(pub [u8; 4]);

impl Color {
    /// Opaque white. As a tint, it changes nothing.
    pub const WHITE: Self = Self::rgb(255, 255, 255);
    /// Opaque black.
    pub const BLACK: Self = Self::rgb(0, 0, 0);

    /// Creates an opaque colour.
    pub const fn rgb(red: u8, green: u8, blue: u8) -> Self {
        Self([red, green, blue, 255])
    }

    /// Returns the colour with its alpha multiplied by a factor from 0 to 1.
    #[doc(alias("alpha", "opacity"))]
    #[must_use]
    pub fn faded(self, factor: f32) -> Self {
        self * Self([255, 255, 255, (factor * 255.0).round() as u8])
    }
}

impl Default for Color {
    fn default() -> Self {
        Self::WHITE
    }
}

/// Multiplies the colours channel by channel, which tints one with the other.
impl Mul for Color {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        Self([0, 1, 2, 3].map(|channel| {
            ((u16::from(self.0[channel]) * u16::from(other.0[channel]) + 127) / 255) as u8
        }))
    }
}

impl From<Color> for String {
    fn from(Color(channels): Color) -> Self {
        let hex = format!("#{:08x}", u32::from_be_bytes(channels));
        hex.strip_suffix("ff").unwrap_or(&hex).to_owned()
    }
}

impl TryFrom<String> for Color {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let digits = text
            .strip_prefix('#')
            .filter(|digits| matches!(digits.len(), 6 | 8) && !digits.starts_with('+'));
        let number =
            digits.and_then(|digits| u32::from_str_radix(&format!("{digits:f<8}"), 16).ok());
        number.map(|number| Self(number.to_be_bytes())).ok_or_else(|| {
            format!("{text:?} is not a valid colour: write \"#rrggbb\" or \"#rrggbbaa\"")
        })
    }
}
