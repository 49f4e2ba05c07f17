//! Fonts, and text that is drawn with them.
//!
//! A [`Font`] is a list of faces, each of which turns characters into glyphs and glyphs into pictures.
//! A [`TextStyle`] strips the colour tags from a text, breaks its glyphs into lines, and adds a quad for
//! each to a draw list. The pictures of the built-in font and of TrueType glyphs are in no file, so
//! they travel with the list.
//!
//! Text is only for show. Its measurements may differ between releases, so keep them out of the world.

mod bitmap;
mod bmfont;
mod built_in;
mod component;
mod face;
mod font;
mod layout;
mod markup;
mod paint;
mod style;
#[cfg(feature = "ttf")]
mod vector;

pub use component::{Text, Texts};
pub use font::{Font, Fonts};
pub use style::TextStyle;
