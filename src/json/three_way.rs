//! The three-way merge of a player's change to a value with a patch of that value.
//!
//! `was` is the value in the old definition, `now` is what the player made of it, and `defined` is the
//! value in the new definition. All three must be spelt as the writer spells them. Whatever only one
//! side changed comes from that side, and where both changed a field, the player's value stays.

use std::borrow::Cow;

use super::node::{Member, Node, by_key, write_list, write_object};
use super::shorten::SHORT;

/// How far `was` and `now` can be trusted outside the parts in which they differ.
#[derive(Clone, Copy, PartialEq)]
pub enum Trust {
    Whole,
    /// They hold filler, so a list of theirs can't replace a patched one.
    Shortened,
    /// They may hold anything that a migration made of filler, so nothing of theirs replaces a patched value.
    OnlyUnpatched,
}

/// Returns the merged value, and the paths of the player's changes that found no place in it.
pub fn merge_three_way(was: &str, now: &str, defined: &str, trust: Trust) -> (String, Vec<String>) {
    let mut merger = Merger { trust, path: Vec::new(), misfits: Vec::new() };
    (merger.value(was, now, defined).into_owned(), merger.misfits)
}

struct Merger {
    trust: Trust,
    path: Vec<String>,
    misfits: Vec<String>,
}

impl Merger {
    fn value<'j>(&mut self, was: &'j str, now: &'j str, defined: &'j str) -> Cow<'j, str> {
        if was == now || now == defined {
            return defined.into();
        } else if was == defined {
            return now.into();
        }
        match (Node::parse(was), Node::parse(now), Node::parse(defined)) {
            (Node::Object(old), Node::Object(new), patched) => match patched {
                _ if self.trust == Trust::Whole && has_new_variant(&old, &new, &patched) => {
                    now.into()
                }
                Node::Object(patched) => self.object(&old, &new, &patched).into(),
                _ => self.misfit(defined),
            },
            (Node::List(old), Node::List(new), patched) if old.len() == new.len() => {
                match patched {
                    Node::List(patched) if patched.len() == old.len() => {
                        self.list(&old, &new, &patched).map_or(now.into(), Cow::Owned)
                    }
                    Node::List(_) if self.trust == Trust::Whole => now.into(),
                    _ => self.misfit(defined),
                }
            }
            _ if self.trust == Trust::OnlyUnpatched => self.misfit(defined),
            _ => now.into(),
        }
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

    /// Merges lists of one length by position. Returns `None` if the patch may have moved the elements
    /// that the player changed, so that the player's whole list must stay.
    fn list(&mut self, was: &[&str], now: &[&str], defined: &[&str]) -> Option<String> {
        let patched = || (0..was.len()).filter(|&index| was[index] != defined[index]);
        let is_vector = was.len() <= 4 && was.iter().all(|element| element.parse::<f64>().is_ok());
        let is_whole = self.trust == Trust::Whole;
        if is_whole
            && !is_vector
            && patched().count() > 1
            && patched().any(|index| was[index] != now[index])
        {
            return None;
        }
        let merged = (0..was.len()).map(|index| {
            let [was, now, defined] = [was[index], now[index], defined[index]];
            if was == now {
                return defined.into();
            }
            // A long element holds filler, so only its changed parts can be compared.
            let is_same_element = [was, now].contains(&defined) || defined.len() > SHORT;
            self.within(index, |merger| match is_whole || is_vector || is_same_element {
                true => merger.value(was, now, defined),
                false => merger.misfit(defined),
            })
        });
        Some(write_list(merged))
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
