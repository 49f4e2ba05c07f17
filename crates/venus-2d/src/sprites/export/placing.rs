//! Finds each tag's frames in an export.
//!
//! A tag's `from` and `to` count the frames of its own sprite, as Aseprite's timeline has them. They
//! are positions in the export only if that has one whole sprite. Otherwise the frames' names tell:
//! they hold either the tag's name, or the sprite's name and the frame's number.

use std::ops::Range;

use venus_ecs::prelude::*;

use super::owners::{self, SpriteRun};
use super::timeline::Moment;
use crate::sprites::frame_name::{FrameName, ends_with_word, has_word};
use crate::sprites::tag::Tag;

/// For each frame of a tag, its index in the timeline, unless it was left out of the export.
type Placed = Vec<Option<usize>>;

pub fn place(
    tags: &[Tag],
    timeline: &[Moment],
    version: &str,
    warnings: &mut Vec<String>,
) -> Result<Vec<Placed>> {
    let count = timeline.len();
    let beyond = tags.iter().find(|tag| tag.to >= count);
    let is_one_whole_sprite = beyond.is_none()
        && (numbers_are_positions(tags, timeline) || names_show_positions(tags, timeline));
    if !is_one_whole_sprite {
        let placed = by_tag_names(tags, timeline, warnings)
            .or_else(|| by_numbers(tags, timeline, version, warnings));
        if let Some(placed) = placed {
            return Ok(placed);
        }
        let parted = tags.windows(2).find(|pair| owners::must_part(&pair[0], &pair[1]));
        let doubted = tags.first().filter(|_| may_have_other_sprites(tags, timeline));
        let guessed = parted.map(|pair| &pair[1]).or(doubted);
        warnings.extend(guessed.map(|tag| owners::guess_warning(tag.name)));
    }
    if let Some(Tag { name, to, .. }) = beyond {
        bail!(
            "the tag {name:?} ends at frame {to}, but the export has only {count} frames: export all \
             frames, with their default names"
        );
    }
    Ok(tags.iter().map(|tag| (tag.from..=tag.to).map(Some).collect()).collect())
}

/// Returns whether the frames' numbers start again, and some position lies in no tag.
fn may_have_other_sprites(tags: &[Tag], timeline: &[Moment]) -> bool {
    let numbers = timeline.iter().filter_map(|moment| moment.name.number);
    let tagged = tags.iter().try_fold(0, |end, tag| (tag.from <= end).then(|| end.max(tag.to + 1)));
    !numbers.is_sorted_by(|a, b| a < b) && tagged < Some(timeline.len())
}

/// Returns whether the frames are numbered from 0 on, but for some that have been renamed.
fn numbers_are_positions(tags: &[Tag], timeline: &[Moment]) -> bool {
    let mut numbers = timeline.iter().map(|moment| moment.name.number).enumerate();
    let Some((last, number)) = numbers.clone().next_back() else { return false };
    // Otherwise the last frame may be a sprite of its own.
    (number.is_some() || tags.iter().any(|tag| tag.to == last))
        && numbers.clone().any(|(_, number)| number.is_some())
        && numbers.all(|(index, number)| number.is_none_or(|number| number == index))
}

/// Returns whether the names show one whole sprite: all are the same, or just those frames are named
/// after a tag that lie in it by their position.
fn names_show_positions(tags: &[Tag], timeline: &[Moment]) -> bool {
    let [first, rest @ ..] = timeline else { return false };
    if rest.iter().all(|moment| moment.name.label == first.name.label) {
        // A number alone, or before a name, is that of a frame.
        let is_title = !first.name.stem.starts_with(|letter: char| letter.is_ascii_digit());
        return is_title && rest.iter().all(|moment| moment.name.stem == first.name.stem);
    }
    // A word that all frames have is the sprite's name.
    let is_title = |tag: &Tag| timeline.iter().all(|moment| has_word(moment.name.stem, tag.name));
    let telling = Vec::from_iter(tags.iter().filter(|tag| !is_title(tag)));
    timeline.iter().enumerate().all(|(index, Moment { name, .. })| {
        let mut around = tags.iter().filter(|tag| (tag.from..=tag.to).contains(&index)).peekable();
        if around.peek().is_some() {
            return around.any(|tag| has_word(name.stem, tag.name));
        }
        // A lower number is that of another sprite's frame.
        name.number.is_none_or(|number| number >= index)
            && !telling.iter().any(|tag| has_word(name.stem, tag.name))
    })
}

/// Cuts the timeline wherever a frame doesn't continue the one before.
fn runs(timeline: &[Moment], continues: fn(&FrameName, &FrameName) -> bool) -> Vec<Range<usize>> {
    let mut end = 0;
    let runs = timeline.chunk_by(|a, b| continues(&a.name, &b.name)).map(|run| {
        end += run.len();
        end - run.len()..end
    });
    runs.collect()
}

/// Returns the number of a frame in a run, or its position if its name has none.
fn number_in(timeline: &[Moment], run: &Range<usize>, index: usize) -> usize {
    timeline[index].name.number.unwrap_or(index - run.start)
}

/// Looks up `count` frames in a run by their numbers, from `first` on.
fn pick(timeline: &[Moment], run: &Range<usize>, first: usize, count: usize) -> Placed {
    let mut placed = vec![None; count];
    for index in run.clone() {
        let number = number_in(timeline, run, index);
        if let Some(slot) = number.checked_sub(first).and_then(|at| placed.get_mut(at)) {
            *slot = Some(index);
        }
    }
    placed
}

/// Places the tags if the frames are named after them, as in `hero #walk 0` or `hero_walk:0`.
fn by_tag_names(
    tags: &[Tag],
    timeline: &[Moment],
    warnings: &mut Vec<String>,
) -> Option<Vec<Placed>> {
    let mut runs = runs(timeline, |a, b| {
        a.label == b.label && (a.number < b.number || (a.number, b.number) == (None, None))
    });
    let (mut placed, mut has_split_tags, mut is_telling) = (Vec::new(), false, false);
    for (index, tag) in tags.iter().enumerate() {
        let count = tag.frame_count();
        // A frame is named after its innermost tag, so an outer tag's run is short with no frame missing.
        let is_outer =
            tags.get(index + 1).is_some_and(|next| (tag.from..=tag.to).contains(&next.from))
                || index
                    .checked_sub(1)
                    .is_some_and(|at| (tags[at].from..=tags[at].to).contains(&tag.from));
        let split_name = format!(" #{}", tag.name);
        let found = runs.iter().enumerate().find_map(|(at, run)| {
            let FrameName { label, stem, number, is_aseprite } = timeline[run.start].name;
            // The name of a lone frame has no number, so any digits are the tag's.
            let lone = if count == 1 && run.len() == 1 { stem } else { label };
            let is_split = [label, lone].iter().any(|text| text.ends_with(&split_name));
            if !is_split && ![label, lone].iter().any(|text| ends_with_word(text, tag.name)) {
                return None;
            }
            if run.len() == count {
                return Some((at, is_split, run.clone().map(Some).collect()));
            }
            let first = if is_split || number < Some(tag.from) { 0 } else { tag.from };
            let numbers = || run.clone().map(|index| number_in(timeline, run, index));
            let fits = numbers().all(|number| (first..first + count).contains(&number))
                && numbers().is_sorted_by(|a, b| a < b);
            (fits && (is_split || !is_outer && !is_aseprite))
                .then(|| (at, is_split, pick(timeline, run, first, count)))
        });
        placed.push(found.filter(|_| !tag.name.is_empty()).map(|(at, is_split, frames)| {
            runs.remove(at);
            has_split_tags |= is_split;
            // A tag that begins at 0 may just have the name of its sprite.
            is_telling |= is_split || tag.from > 0;
            frames
        }));
    }
    if !is_telling && placed.contains(&None) {
        return None;
    }

    // Any other tag lies where a neighbour in the list shows its sprite to begin.
    let start_of = |at: usize| placed[at].as_ref()?[0]?.checked_sub(tags[at].from);
    let is_same_sprite = |at: usize| !owners::must_part(&tags[at - 1], &tags[at]);
    let mut all = Vec::new();
    for (index, tag) in tags.iter().enumerate() {
        all.push(placed[index].clone().unwrap_or_else(|| {
            if has_split_tags {
                return Vec::new();
            }
            let later = (index + 1..tags.len()).take_while(|&at| is_same_sprite(at));
            let earlier = (0..index).rev().take_while(|&at| is_same_sprite(at + 1));
            let start = earlier.chain(later).find_map(start_of).unwrap_or_else(|| {
                warnings.push(owners::guess_warning(tag.name));
                0
            });
            (start + tag.from..=start + tag.to)
                .map(|at| (at < timeline.len()).then_some(at))
                .collect()
        }));
    }
    Some(all)
}

/// Places the tags by the numbers in the frames' names, unless those aren't Aseprite's frame numbers.
fn by_numbers(
    tags: &[Tag],
    timeline: &[Moment],
    version: &str,
    warnings: &mut Vec<String>,
) -> Option<Vec<Placed>> {
    let runs = runs(timeline, |a, b| match (a.number, b.number) {
        (Some(before), Some(after)) => {
            after > before && (a.label == b.label || after - before == 1)
        }
        (before, after) => before == after && a.label == b.label,
    });
    let has_default_names = timeline.iter().all(|moment| moment.name.is_aseprite);
    let last_tagged = tags.iter().map(|tag| tag.to).max()?;
    let fit_as_positions = last_tagged < timeline.len();
    let numbers = || timeline.iter().filter_map(|moment| moment.name.number);
    // A name format can count from any number, as "{frame1}" does.
    let first = numbers().min().filter(|&min| {
        (min == 1 || !has_default_names) && numbers().any(|number| number - min >= last_tagged)
    });
    let first = first.unwrap_or(0);

    let sprites = runs.iter().map(|run| {
        let name = timeline[run.end - 1].name;
        let last = name.number.map_or(run.len() - 1, |number| number - first);
        SpriteRun { title: name.label, last }
    });
    let sprites = Vec::from_iter(sprites);
    let has_gaps = runs.iter().zip(&sprites).any(|(run, sprite)| run.len() <= sprite.last);
    if has_gaps && fit_as_positions && runs.len() == 1 && version.starts_with("1.2") {
        warnings.push(
            "frames are left out, and only some versions of Aseprite 1.2 then renumber the tags, as is \
             assumed here: export it without \"Ignore Empty\""
                .into(),
        );
        return None;
    }

    let may_lack_frames = has_default_names || has_gaps;
    let (owners, guessed) = owners::assign(tags, &sprites, may_lack_frames)?;
    let placed = tags.iter().zip(owners);
    let placed =
        placed.map(|(tag, at)| pick(timeline, &runs[at], first + tag.from, tag.frame_count()));
    let placed = Vec::from_iter(placed);
    let loses_a_tag = placed.iter().any(|frames| frames.iter().all(Option::is_none));
    if loses_a_tag && fit_as_positions && !has_default_names {
        return None;
    }
    // Numbers that start again under one title may count the frames of a tag, and not of a sprite.
    let repeats_title = sprites.windows(2).any(|pair| pair[0].title == pair[1].title);
    let guessed = guessed.or((repeats_title && !has_default_names).then_some(0));
    warnings.extend(guessed.map(|index| owners::guess_warning(tags[index].name)));
    let is_doubtful =
        if has_default_names { first == 1 } else { (2..=last_tagged).contains(&first) };
    if is_doubtful && timeline.len() > 1 {
        warnings.push(format!(
            "no frame has the number 0, so the names are taken to count from {first}: if frame 0 was \
             left out, export it without \"Ignore Empty\""
        ));
    }
    Some(placed)
}
