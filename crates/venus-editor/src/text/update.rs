//! Changes a typed value as little as it takes to make it mean another.
//!
//! A typed value may leave out defaults and what it inherits, and may spell numbers in any way. So the
//! change is found between two values that the engine wrote, and is then applied to the typed one. That is
//! a guess, since only the type knows what its text means. The caller loads the result to check it, and
//! tries a coarser [`Grain`] if it is wrong.

use super::json::{self, Members, REPLACE, is_object, items, member, members, object};
use super::splice::{ItemChanges, Splices};

/// The size of the parts that are replaced.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Grain {
    /// Single numbers, strings and list elements.
    #[default]
    Values,
    /// The fields of the value.
    Fields,
    /// The value, which then inherits nothing.
    Whole,
}

impl Grain {
    pub const ALL: [Self; 3] = [Self::Values, Self::Fields, Self::Whole];
}

/// What a value meant, what it is to mean, and what its prefab has.
#[derive(Clone, Copy)]
pub struct Change<'j> {
    pub old: Option<&'j str>,
    pub new: Option<&'j str>,
    pub inherited: Option<&'j str>,
}

impl Change<'_> {
    /// Applies the change to the member `key` of an object, whose `typed` value may be absent.
    pub fn apply_to_member(
        self,
        splices: &mut Splices,
        changes: &mut ItemChanges,
        (key, typed): (&str, Option<&str>),
        grain: Grain,
    ) {
        match (typed, self.new) {
            (None, Some(new)) if self.new != self.inherited => {
                changes.append(member(key, &self.spelled(new, grain)));
            }
            (None, _) => {}
            (Some(typed), Some(_)) if !self.is_reverted(typed) => self.apply(splices, typed, grain),
            (Some(_), _) => changes.remove(key),
        }
    }

    /// Returns whether the value is inherited again, and nothing was typed in it that this change leaves alone.
    fn is_reverted(self, typed: &str) -> bool {
        let [old, new] = [self.old, self.new].map(|json| members(json.unwrap_or_default()));
        let is_changed = |key: &String| key == REPLACE || old.get(key) != new.get(key);
        self.new == self.inherited && (!is_object(typed) || members(typed).keys().all(is_changed))
    }

    pub fn spelled(self, new: &str, grain: Grain) -> String {
        match self.inherited {
            Some(_) if grain == Grain::Whole && is_object(new) => object([member(REPLACE, new)]),
            Some(inherited) => difference(inherited, new),
            None => new.to_owned(),
        }
    }

    pub fn apply(self, splices: &mut Splices, typed: &str, grain: Grain) {
        let (old, new) = (self.old.unwrap_or_default(), self.new.unwrap_or_default());
        let all_start_with =
            |bracket| [typed, old, new].iter().all(|json| json.starts_with(bracket));
        if grain == Grain::Whole {
            splices.replace(typed, &self.spelled(new, grain));
        } else if let Some(inner) = json::get(typed, REPLACE) {
            Self { inherited: None, ..self }.apply(splices, inner, grain);
        } else if all_start_with('{') {
            self.apply_to_object(splices, typed, grain);
        } else if all_start_with('[') && items(typed).len() == items(old).len() {
            apply_to_list(splices, typed, old, new);
        } else {
            // Whoever typed 30 would type 31, and not 31.0.
            let whole = new.strip_suffix(".0").filter(|_| typed.parse::<i128>().is_ok());
            splices.replace(typed, &self.spelled(whole.unwrap_or(new), grain));
        }
    }

    fn apply_to_object(self, splices: &mut Splices, typed: &str, grain: Grain) {
        let [old, new, inherited] =
            [self.old, self.new, self.inherited].map(|json| members(json.unwrap_or_default()));
        let (typed_members, mut changes) = (members(typed), ItemChanges::default());
        let removed = old.keys().filter(|key| !new.contains_key(*key)).cloned();
        for key in
            items(self.new.unwrap_or_default()).into_iter().map(|item| item.key).chain(removed)
        {
            let mut change = Change::of(&key, [&old, &new, &inherited]);
            if change.old == change.new {
                continue;
            }
            if grain == Grain::Fields {
                change.old = None;
            }
            let typed = typed_members.get(&key).copied();
            change.apply_to_member(splices, &mut changes, (&key, typed), Grain::Values);
        }
        splices.change_items(typed, changes);
    }
}

impl<'j> Change<'j> {
    pub fn of(key: &str, sides: [&Members<'j>; 3]) -> Self {
        let [old, new, inherited] = sides.map(|side| side.get(key).copied());
        Self { old, new, inherited }
    }
}

/// A list inherits nothing. If its length changes, the elements at both of its ends stay.
fn apply_to_list(splices: &mut Splices, typed: &str, old: &str, new: &str) {
    let [parts, old, new] = [typed, old, new]
        .map(|json| Vec::from_iter(items(json).into_iter().map(|item| item.value)));
    if old.len() == new.len() {
        for ((part, old), new) in
            parts.into_iter().zip(old).zip(new).filter(|((_, old), new)| old != new)
        {
            Change { old: Some(old), new: Some(new), inherited: None }.apply(
                splices,
                part,
                Grain::Values,
            );
        }
        return;
    }
    let start = old.iter().zip(&new).take_while(|(a, b)| a == b).count();
    let end = old[start..]
        .iter()
        .rev()
        .zip(new[start..].iter().rev())
        .take_while(|(a, b)| a == b)
        .count();
    let mut changes = ItemChanges::default();
    for index in start..old.len() - end {
        changes.remove(&index.to_string());
    }
    for element in &new[start..new.len() - end] {
        changes.insert_before(&(old.len() - end).to_string(), (*element).to_owned());
    }
    splices.change_items(typed, changes);
}

/// Returns the override that turns an inherited value into `new`.
fn difference(inherited: &str, new: &str) -> String {
    if !is_object(inherited) || !is_object(new) {
        return new.to_owned();
    }
    let (inherited, own) = (members(inherited), members(new));
    if inherited.keys().any(|key| !own.contains_key(key)) {
        return object([member(REPLACE, new)]);
    }
    object(items(new).into_iter().filter_map(|item| {
        let json = match inherited.get(&item.key) {
            Some(&same) if same == item.value => return None,
            Some(other) => difference(other, item.value),
            None => item.value.to_owned(),
        };
        Some(format!("{}: {json}", item.start))
    }))
}

/// Returns the whole value, given an override as the engine writes it.
pub fn overridden(inherited: &str, own: &str) -> String {
    if !is_object(inherited) || !is_object(own) {
        return json::get(own, REPLACE).unwrap_or(own).to_owned();
    }
    let own = members(own);
    if let Some(whole) = own.get(REPLACE) {
        return (*whole).to_owned();
    }
    object(items(inherited).into_iter().map(|item| {
        let json = own.get(&item.key).map(|own| overridden(item.value, own));
        format!("{}: {}", item.start, json.as_deref().unwrap_or(item.value))
    }))
}
