//! The three-way merge of a player's change to a value with a patch of that value.
//!
//! `was` is the value in the old definition, `now` is what the player made of it, and `defined` is the
//! value in the new definition. All three must be spelt as the writer spells them. Whatever only one
//! side changed comes from that side, and where both changed a field, the player's value stays.

use std::borrow::Cow;

use super::node::{Member, Node, by_key, write_list, write_object};
use super::shorten::{FEW, SHORT};

/// How far `was` and `now` can be trusted outside the parts in which they differ.
#[derive(Clone, Copy, PartialEq)]
pub enum Trust {
    Whole,
    /// They hold filler, so a list of theirs can't replace a patched one.
    Shortened,
    /// They may hold anything that a migration made of filler, so nothing of theirs replaces a patched value.
    OnlyUnpatched,
}

/// Returns the merged value, and the paths of the player's changes that found no place in it. `tag_keys`
/// come from the `Writer`.
pub fn merge_three_way(
    [was, now, defined]: [&str; 3],
    trust: Trust,
    tag_keys: &[String],
) -> (String, Vec<String>) {
    let mut merger = Merger { trust, tag_keys, path: Vec::new(), misfits: Vec::new() };
    (merger.value(was, now, defined).into_owned(), merger.misfits)
}

struct Merger<'k> {
    trust: Trust,
    tag_keys: &'k [String],
    path: Vec<String>,
    misfits: Vec<String>,
}

impl Merger<'_> {
    fn value<'j>(&mut self, was: &'j str, now: &'j str, defined: &'j str) -> Cow<'j, str> {
        if was == now || now == defined {
            return defined.into();
        } else if was == defined {
            return now.into();
        }
        match (Node::parse(was), Node::parse(now), Node::parse(defined)) {
            (Node::Object(old), Node::Object(new), patched) => {
                let is_new =
                    self.has_other_tag(&old, &new) || has_new_variant(&old, &new, &patched);
                match patched {
                    _ if is_new && self.trust == Trust::Whole => now.into(),
                    Node::Object(patched) if !self.has_other_tag(&old, &patched) => {
                        self.object(&old, &new, &patched).into()
                    }
                    _ => self.misfit(defined),
                }
            }
            (Node::List(old), Node::List(new), patched) if old.len() == new.len() => {
                match patched {
                    Node::List(patched) if patched.len() == old.len() => {
                        self.list(&old, &new, &patched).map_or(now.into(), Cow::Owned)
                    }
                    Node::List(patched) if self.trust == Trust::Whole => {
                        self.resized_list(&old, &new, &patched).map_or(now.into(), Cow::Owned)
                    }
                    _ => self.misfit(defined),
                }
            }
            _ if self.trust == Trust::OnlyUnpatched => self.misfit(defined),
            _ => now.into(),
        }
    }

    /// Returns whether the two are different variants of a tagged enum, whose fields have nothing in common.
    fn has_other_tag(&self, a: &[Member], b: &[Member]) -> bool {
        a.iter()
            .any(|member| self.tag_keys.iter().any(|key| key == member.0) && !b.contains(member))
    }

    fn misfit<'j>(&mut self, defined: &'j str) -> Cow<'j, str> {
        self.misfits.push(self.path.join("."));
        defined.into()
    }

    fn within<R>(&mut self, step: impl ToString, merge: impl FnOnce(&mut Self) -> R) -> R {
        self.path.push(step.to_string());
        let result = merge(self);
        self.path.pop();
        result
    }

    fn object(&mut self, was: &[Member], now: &[Member], defined: &[Member]) -> String {
        let [old, new, patched] = [was, now, defined].map(by_key);
        let added = now.iter().filter(|(key, _)| !patched.contains_key(key));
        let merged = defined.iter().chain(added).filter_map(|&(key, value)| {
            let sides = [&old, &new, &patched].map(|side| side.get(key).copied());
            if sides[0] == sides[1] {
                return sides[2].map(|defined| (key, defined.into()));
            }
            let is_strict = self.trust == Trust::OnlyUnpatched && sides[0] != sides[2];
            let value = self.within(key.trim_matches('"'), |merger| match sides {
                [Some(was), Some(now), Some(defined)] => Some(merger.value(was, now, defined)),
                [Some(_), Some(_), None] => {
                    merger.misfit(value);
                    None
                }
                [_, now, _] if is_strict && now != Some(value) => Some(merger.misfit(value)),
                [_, now, _] => now.map(Cow::Borrowed),
            });
            Some((key, value?))
        });
        write_object(merged)
    }

    /// Merges lists of one length by position. Returns `None` if a position may not mean the same element
    /// on both sides, so that the player's whole list must stay.
    fn list(&mut self, was: &[&str], now: &[&str], defined: &[&str]) -> Option<String> {
        let is_float =
            |element: &&str| element.contains(['.', 'e']) && element.parse::<f64>().is_ok();
        let is_vector = was.len() <= 4 && was.iter().all(is_float);
        let is_whole = self.trust == Trust::Whole;
        let is_edited_in_place = |index: usize| {
            let has_moved = [now, defined].iter().any(|side| was.contains(&side[index]));
            !has_moved && has_same_strings(was[index], now[index])
        };
        let mut both = (0..was.len()).filter(|&it| was[it] != now[it] && was[it] != defined[it]);
        if is_whole && !is_vector && !both.all(is_edited_in_place) {
            return None;
        }
        let merged = (0..was.len()).map(|index| {
            let [was, now, defined] = [was[index], now[index], defined[index]];
            if was == now {
                return defined.into();
            }
            let fits = is_whole || is_vector || now == defined || is_unpatched(was, defined);
            self.within(index, |merger| match fits {
                true => merger.value(was, now, defined),
                false => merger.misfit(defined),
            })
        });
        Some(write_list(merged))
    }

    /// Merges into a list whose length the patch has changed. An object that the player edited is found
    /// again by its strings. Returns `None` if those don't tell, so that the player's whole list must stay.
    fn resized_list(&mut self, was: &[&str], now: &[&str], defined: &[&str]) -> Option<String> {
        let mut places = Vec::new();
        for index in (0..was.len()).filter(|&index| was[index] != now[index]) {
            let is_like = |other: &&str| has_same_strings(was[index], other);
            let [in_old, in_patch] =
                [was, defined].map(|list| list.iter().copied().filter(is_like));
            if !has_strings(was[index])
                || !is_like(&now[index])
                || in_old.count().max(in_patch.count()) > 1
            {
                return None;
            }
            let place = defined.iter().position(is_like);
            // A new object may be this one with a corrected string.
            let is_new = |object: &&str| !was.iter().any(|old| has_same_strings(old, object));
            if place.is_none() && defined.iter().any(is_new) {
                return None;
            }
            places.push((index, place));
        }
        let mut merged: Vec<Cow<str>> = defined.iter().copied().map(Cow::from).collect();
        for (index, place) in places {
            self.within(index, |merger| match place {
                Some(at) => merged[at] = merger.value(was[index], now[index], defined[at]),
                None => _ = merger.misfit(""),
            });
        }
        Some(write_list(merged))
    }
}

fn has_strings(value: &str) -> bool {
    matches!(Node::parse(value), Node::Object(members) if members.iter().any(|it| it.1.starts_with('"')))
}

/// Returns whether both are objects that agree in their strings, which usually say what a thing is.
fn has_same_strings(was: &str, now: &str) -> bool {
    let (Node::Object(was), Node::Object(now)) = (Node::parse(was), Node::parse(now)) else {
        return false;
    };
    was.iter().all(|member| !member.1.starts_with('"') || now.contains(member))
}

/// Returns whether `was` may be `defined` with filler. The elements of a long list are compared later.
fn is_unpatched(was: &str, defined: &str) -> bool {
    if was == defined || defined.len() <= SHORT {
        return was == defined;
    }
    match (Node::parse(was), Node::parse(defined)) {
        (Node::Object(was), Node::Object(defined)) => {
            let defined = by_key(&defined);
            was.iter().all(|(key, was)| defined.get(key).is_some_and(|it| is_unpatched(was, it)))
        }
        (Node::List(was), Node::List(defined)) if was.len() == defined.len() => {
            was.len() > FEW || was.iter().zip(defined).all(|(was, it)| is_unpatched(was, it))
        }
        _ => was.strip_suffix('"').is_some_and(|start| defined.starts_with(start)),
    }
}

/// Returns whether the player chose another variant of an enum, and the patch did too.
fn has_new_variant(was: &[Member], now: &[Member], defined: &Node) -> bool {
    let ([(old, _)], [(new, _)]) = (was, now) else { return false };
    old != new
        && match defined {
            Node::Object(members) => matches!(members[..], [(key, _)] if key != *old),
            _ => true,
        }
}
