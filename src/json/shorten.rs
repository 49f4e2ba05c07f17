//! Leaves out of two versions of a long value the parts that they share.
//!
//! What is left must still be a whole value of its type, so that it can be checked and migrated. So a
//! shared part is replaced by filler, which is the same in both versions, and which a merge therefore
//! never takes. A string keeps only its start, a map loses the entry, and a list is written as
//! `{"$length": 1000, "$others": 0, "17": 5}`.

use std::borrow::Cow;

use super::node::{Member, Node, by_key, write_list, write_object};

/// The length of JSON up to which a value, or a part of one, is kept whole.
pub const SHORT: usize = 512;
/// The most members that a struct or a tuple is expected to have.
pub const FEW: usize = 32;
const LENGTH: &str = "\"$length\"";
const OTHERS: &str = "\"$others\"";

type Pair<'j> = [Cow<'j, str>; 2];

/// Returns `None` if there is nothing to leave out. Maps keep their entries unless `drops_entries` is set.
pub fn shorten<'j>(was: &'j str, now: &'j str, drops_entries: bool) -> Option<Pair<'j>> {
    if was.len() <= SHORT || was.contains(LENGTH) || now.contains(LENGTH) {
        return None;
    }
    let pair = shorten_pair(was, now, drops_entries);
    (pair[0].len() < was.len()).then_some(pair)
}

fn shorten_pair<'j>(was: &'j str, now: &'j str, drops_entries: bool) -> Pair<'j> {
    let whole = [was.into(), now.into()];
    if was.len() <= SHORT {
        return whole;
    }
    let short = match (Node::parse(was), Node::parse(now)) {
        (Node::Object(was), Node::Object(now)) => shorten_objects(&was, &now, drops_entries),
        (Node::List(was), Node::List(now)) if was.len() == now.len() => {
            shorten_lists(&was, &now, drops_entries)
        }
        _ if was == now && was.starts_with('"') => {
            let start: String = was.chars().take_while(|&it| it != '\\').take(FEW).collect();
            [(); 2].map(|()| format!("{start}\""))
        }
        _ => return whole,
    };
    if short[0].len() < was.len() { short.map(Cow::Owned) } else { whole }
}

fn shorten_objects(was: &[Member], now: &[Member], drops_entries: bool) -> [String; 2] {
    let is_map = drops_entries && was.len() > FEW;
    let (mut added, mut sides) = (by_key(now), [Vec::new(), Vec::new()]);
    for &(key, was) in was {
        match added.remove(key) {
            Some(now) if is_map && was == now => {}
            Some(now) => {
                for (side, value) in sides.iter_mut().zip(shorten_pair(was, now, drops_entries)) {
                    side.push((key, value));
                }
            }
            None => sides[0].push((key, was.into())),
        }
    }
    let added = now.iter().filter(|(key, _)| added.contains_key(key));
    sides[1].extend(added.map(|&(key, value)| (key, value.into())));
    sides.map(write_object)
}

fn shorten_lists(was: &[&str], now: &[&str], drops_entries: bool) -> [String; 2] {
    let shorten = |index: usize| shorten_pair(was[index], now[index], drops_entries);
    if was.len() <= FEW {
        let pairs: Vec<_> = (0..was.len()).map(shorten).collect();
        return [0, 1].map(|side| write_list(pairs.iter().map(|pair| &pair[side])));
    }
    let [filler, _] = shorten_pair(was[0], was[0], drops_entries);
    let changed = (0..was.len()).filter(|&index| was[index] != now[index]);
    let changed: Vec<_> = changed.map(|index| (format!("\"{index}\""), shorten(index))).collect();
    let length = was.len().to_string();
    [0, 1].map(|side| {
        let changed = changed.iter().map(|(index, pair)| (&**index, &*pair[side]));
        write_object([(LENGTH, &*length), (OTHERS, &*filler)].into_iter().chain(changed))
    })
}

/// Writes out the lists that `shorten` abbreviated. The limits keep a short file from taking all memory.
pub fn expand(json: &str, max_bytes: usize, max_depth: usize) -> Result<Cow<'_, str>, String> {
    if !json.contains(LENGTH) {
        return Ok(json.into());
    }
    let depth_left = max_depth.checked_sub(1).ok_or("it is nested too deeply")?;
    let mut bytes_left = max_bytes;
    let mut expand_repeated = |json, count: usize| {
        let expanded = expand(json, bytes_left, depth_left)?;
        let bytes = count.saturating_mul(expanded.len() + ", ".len());
        bytes_left = bytes_left.checked_sub(bytes).ok_or("it is longer than `max_bytes`")?;
        Ok::<_, String>(expanded)
    };
    let members = match Node::parse(json) {
        Node::Scalar => return Ok(json.into()),
        Node::List(elements) => {
            let elements = elements.into_iter().map(|element| expand_repeated(element, 1));
            return Ok(write_list(elements.collect::<Result<Vec<_>, _>>()?).into());
        }
        Node::Object(members) => members,
    };
    let find = |wanted| members.iter().find(|(key, _)| *key == wanted).map(|&(_, value)| value);
    let Some(length) = find(LENGTH) else {
        let members = members.iter().map(|&(key, value)| Ok((key, expand_repeated(value, 1)?)));
        return Ok(write_object(members.collect::<Result<Vec<_>, String>>()?).into());
    };
    let length: usize = length.parse().map_err(|_| format!("{LENGTH} must be a whole number"))?;
    let filler = find(OTHERS).ok_or_else(|| format!("{LENGTH} needs {OTHERS} beside it"))?;
    let filler = expand_repeated(filler, length)?;
    let mut listed = hashbrown::HashMap::new();
    for &(key, value) in members.iter().filter(|(key, _)| ![LENGTH, OTHERS].contains(key)) {
        let index = key.trim_matches('"').parse().ok().filter(|&index: &usize| index < length);
        let index = index.ok_or_else(|| format!("{key} is not an index below {length}"))?;
        listed.insert(index, expand_repeated(value, 1)?);
    }
    Ok(write_list((0..length).map(|index| listed.get(&index).unwrap_or(&filler))).into())
}
