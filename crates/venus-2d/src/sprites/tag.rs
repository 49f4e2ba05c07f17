//! Aseprite's tags, which become clips.

use venus_ecs::prelude::*;

use super::{Clip, Direction, Sheet};

const MAX_TAGS: usize = 4096;

/// The most frames in all of a file's tags together.
const MAX_TAGGED_FRAMES: usize = 1 << 20;

pub struct Tag<'a> {
    pub name: &'a str,
    /// The first frame, as the tag's own sprite numbers it.
    pub from: usize,
    /// The last frame.
    pub to: usize,
    pub direction: Direction,
    /// The number of passes, or 0 for a loop.
    pub repeat: u32,
}

impl Tag<'_> {
    pub fn frame_count(&self) -> usize {
        self.to - self.from + 1
    }
}

pub fn check(tags: &[Tag]) -> Result<()> {
    ensure!(tags.len() <= MAX_TAGS, "it has more than {MAX_TAGS} tags: split it");
    let mut total = 0usize;
    for Tag { name, from, to, .. } in tags {
        ensure!(
            from <= to,
            "the tag {name:?} ends at frame {to}, before it begins at frame {from}"
        );
        total = total.saturating_add(to - from).saturating_add(1);
        ensure!(
            total <= MAX_TAGGED_FRAMES && *to <= MAX_TAGGED_FRAMES,
            "the tag {name:?} ends at frame {to}, which takes the tags beyond {MAX_TAGGED_FRAMES} frames"
        );
    }
    Ok(())
}

/// Adds the clip of one of `tags`, from pairs of a frame and its seconds. A second tag of the same
/// name gets a number.
pub fn add_clip(
    sheet: &mut Sheet,
    tags: &[Tag],
    index: usize,
    frames: Vec<(usize, f32)>,
) -> Result<()> {
    let tag = &tags[index];
    let mut name = tag.name.to_owned();
    let mut number = 1 + tags[..index].iter().filter(|other| other.name == tag.name).count();
    if number > 1 {
        let is_taken =
            |name: &str| sheet.clip(name).is_some() || tags.iter().any(|tag| tag.name == name);
        while is_taken(&name) {
            name = format!("{} #{number}", tag.name);
            number += 1;
        }
        sheet.warnings.push(format!(
            "two tags are named {:?}, so the later one is the clip {name:?}: rename one",
            tag.name
        ));
    }
    let clip = Clip::timed(frames).direction(tag.direction);
    sheet.set_clip(&name, if tag.repeat == 0 { clip } else { clip.passes(tag.repeat) })
}
