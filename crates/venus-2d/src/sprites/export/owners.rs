//! Works out which sprite each tag belongs to, in an export of several.
//!
//! The export lists the tags sprite by sprite, and each sprite's by their first frame. Each tag can be
//! given to the earliest sprite that this order allows, or to the latest. Where the two agree, there is
//! only one answer.

use crate::sprites::frame_name::starts_with_word;
use crate::sprites::tag::Tag;

/// The frames of one sprite in an export.
pub struct SpriteRun<'a> {
    pub title: &'a str,
    /// The number of its last frame.
    pub last: usize,
}

/// Returns whether Aseprite never lists these tags of one sprite in this order.
pub fn must_part(before: &Tag, after: &Tag) -> bool {
    after.from < before.from || (after.from == before.from && after.to > before.to)
}

fn likely_part(before: &Tag, after: &Tag) -> bool {
    after.from <= before.from
}

pub fn guess_warning(tag: &str) -> String {
    format!(
        "the export doesn't say which sprite the tag {tag:?} is from, so it may show the wrong frames: \
         export it with the default frame names and the tag name format \"{{title}}_{{tag}}\", or export \
         the sprites apart"
    )
}

/// Returns the index of each tag's sprite, and that of the first tag whose sprite is a guess. With
/// `may_lack_frames`, a tag may go on beyond its sprite's last frame if nothing else fits.
pub fn assign(
    tags: &[Tag],
    sprites: &[SpriteRun],
    may_lack_frames: bool,
) -> Option<(Vec<usize>, Option<usize>)> {
    if let [only] = sprites {
        let fits = may_lack_frames || tags.iter().all(|tag| tag.to <= only.last);
        return fits.then(|| (vec![0; tags.len()], None));
    }
    // A tag such as "bat_big_fly" names the sprite with the longest title that it begins with.
    let named = tags.iter().map(|tag| {
        let titles = sprites.iter().map(|sprite| sprite.title);
        titles
            .filter(|title| !title.is_empty() && starts_with_word(tag.name, title))
            .max_by_key(|title| title.len())
    });
    let named = Vec::from_iter(named);
    let attempts =
        [(true, false), (true, may_lack_frames), (false, false), (false, may_lack_frames)];
    attempts.into_iter().find_map(|(heeds_names, may_overrun)| {
        let fits = |tag: usize, sprite: usize| {
            let SpriteRun { title, last } = sprites[sprite];
            (if may_overrun { tags[tag].from } else { tags[tag].to }) <= last
                && (!heeds_names || named[tag].is_none_or(|name| name == title))
        };
        let sweep = |parts, is_backwards| sweep(tags, sprites.len(), &fits, parts, is_backwards);
        let (earliest, latest) = (sweep(must_part, false)?, sweep(must_part, true)?);
        let guessed = earliest.iter().zip(&latest).position(|(a, b)| a != b);
        Some((sweep(likely_part, false).unwrap_or(earliest), guessed))
    })
}

/// Gives each tag to the earliest sprite that it fits, or backwards to the latest.
fn sweep(
    tags: &[Tag],
    sprite_count: usize,
    fits: &dyn Fn(usize, usize) -> bool,
    parts: fn(&Tag, &Tag) -> bool,
    is_backwards: bool,
) -> Option<Vec<usize>> {
    let index = |step: usize, count: usize| if is_backwards { count - 1 - step } else { step };
    let (mut owners, mut passed) = (vec![0; tags.len()], 0);
    for step in 0..tags.len() {
        let tag = index(step, tags.len());
        if step > 0 {
            let after = tag + usize::from(is_backwards);
            passed += usize::from(parts(&tags[after - 1], &tags[after]));
        }
        passed = (passed..sprite_count).find(|&step| fits(tag, index(step, sprite_count)))?;
        owners[tag] = index(passed, sprite_count);
    }
    Some(owners)
}
