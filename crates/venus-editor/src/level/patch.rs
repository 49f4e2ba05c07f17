//! Applies the differences between two saves to the text of a level.

use std::collections::{BTreeSet, HashMap};

use venus_ecs::EntityId;

use super::header;
use super::labels::{Label, Labels, Texts};
use super::pins::Pins;
use super::save::{Save, SavedEntity, Values, slot};
use crate::text::json::{self, Item, Members, member, object, quoted, respell};
use crate::text::splice::{ItemChanges, Splices};
use crate::text::update::{Change, Grain};

/// A component of an entity, or a resource.
pub type Place = (Option<EntityId>, String);

#[derive(Default)]
pub struct Grains(HashMap<Place, Grain>);

impl Grains {
    /// Returns false if none of the places can be written more coarsely.
    pub fn coarsen(&mut self, places: Vec<Place>) -> bool {
        let mut has_changed = false;
        for place in places {
            let grain = self.0.entry(place).or_default();
            has_changed |= *grain != Grain::Whole;
            *grain = if *grain == Grain::Values { Grain::Fields } else { Grain::Whole };
        }
        has_changed
    }
}

pub struct Patch<'a> {
    text: &'a str,
    json: &'a str,
    keys: Members<'a>,
    /// The file's entities, each with its id in the world.
    typed: Vec<(EntityId, Item<'a>)>,
    old: &'a Save<'a>,
    pub old_resources: Values,
    pub new_resources: Values,
    old_pins: &'a Pins,
    pins: &'a Pins,
    pub new: &'a Save<'a>,
    pub labels: Labels,
    has_other_prefabs: bool,
}

#[derive(Default)]
pub struct Written {
    pub text: String,
    pub order: Vec<(EntityId, Option<String>)>,
    pub changed: Vec<Place>,
}

/// One attempt at writing the patch.
struct Writer<'a> {
    patch: &'a Patch<'a>,
    grains: &'a Grains,
    splices: Splices<'a>,
    changed: Vec<Place>,
}

impl<'a> Patch<'a> {
    /// `old` has the entities that the text means, and `opened` its resources. Returns `None` if the file's
    /// entities aren't known.
    pub fn new(
        (text, json): (&'a str, &'a str),
        order: &[(EntityId, Option<String>)],
        [old, opened, new]: [&'a Save<'a>; 3],
        [old_pins, pins]: [&'a Pins; 2],
        texts: Texts,
    ) -> Option<Self> {
        let keys = json::members(json);
        let entities = json::items(keys.get("entities")?);
        if entities.len() != order.len() {
            return None;
        }
        let typed = Vec::from_iter(order.iter().map(|(id, _)| *id).zip(entities));
        let labels = typed.iter().map(|(id, item)| (*id, Label::read(item.value))).collect();
        let labels = Labels::new(&labels, keys.contains_key("ids"), old, new, texts);
        let [mut old_resources, mut new_resources] =
            [opened, new].map(|save| save.resources.clone());
        old_resources.retain(|name, _| {
            old_pins.resources.contains_key(name) || pins.resources.get(name) != Some(&true)
        });
        new_resources.retain(|name, _| pins.resources.get(name) != Some(&false));
        Some(Self {
            text,
            json,
            keys,
            typed,
            old,
            old_resources,
            new_resources,
            old_pins,
            pins,
            new,
            labels,
            has_other_prefabs: old.has_other_prefabs(new),
        })
    }

    pub fn write(&self, grains: &Grains) -> Written {
        let splices = Splices::new(self.text, self.json);
        let mut writer = Writer { patch: self, grains, splices, changed: Vec::new() };
        let (mut order, mut entities) = (Vec::new(), ItemChanges::lines());
        for (id, item) in &self.typed {
            match self.old.entity(*id).zip(self.new.entity(*id)) {
                Some((old, new)) => {
                    writer.update_entity(item.value, old, new);
                    order.push((*id, new.name.clone()));
                }
                None => entities.remove(&item.key),
            }
        }
        let mut added = Vec::from_iter(
            self.new.entities.iter().filter(|new| self.old.entity(new.id).is_none()),
        );
        added.sort_by_key(|new| slot(new.id));
        for new in added {
            entities.append(writer.new_entity(new));
            order.push((new.id, new.name.clone()));
        }
        writer.splices.change_items(self.keys["entities"], entities);

        let mut root = ItemChanges::default();
        let sides = [self.old_resources.clone(), self.new_resources.clone(), Values::new()];
        if let Some(resources) =
            writer.update_values(self.keys.get("resources").copied(), None, sides)
        {
            root.insert_before("entities", member("resources", &resources));
        }
        let owners = writer.changed.iter().filter_map(|(id, _)| self.new.entity((*id)?));
        let prefabs: BTreeSet<_> = owners.filter_map(|entity| entity.prefab.as_deref()).collect();
        header::update(&mut writer.splices, &mut root, &self.keys, [self.old, self.new], &prefabs);
        writer.splices.change_items(self.json.trim(), root);
        Written { text: writer.splices.finish(), order, changed: writer.changed }
    }

    fn parent(&self, entity: &SavedEntity) -> Option<String> {
        entity.parent.map(|id| quoted(&self.labels.spell(id).unwrap_or(id.to_string())))
    }
}

fn without(entity: &SavedEntity) -> Option<String> {
    let names = Vec::from_iter(entity.without.iter().map(|name| quoted(name)));
    (!names.is_empty()).then(|| format!("[{}]", names.join(", ")))
}

impl Writer<'_> {
    fn update_entity(&mut self, typed: &str, old: &SavedEntity, new: &SavedEntity) {
        let Patch { labels, old_pins, pins, .. } = self.patch;
        let has_stale =
            !labels.stale.is_empty() && old.references().any(|id| labels.stale.contains(&id));
        let has_other_values = has_stale
            || !old.has_values_of(new)
            || self.patch.has_other_prefabs
            || old_pins.of(new.id) != pins.of(new.id);
        let (label, was) = (labels.of(new.id), Label::read(typed));
        if !has_other_values && (old.layer, old.parent, &was) == (new.layer, new.parent, label) {
            return;
        }
        let (keys, mut changes) = (json::members(typed), ItemChanges::default());
        let has_other_prefab = old.prefab != new.prefab;
        let updates = [
            ("id", was.id != label.id, label.id.as_deref().map(quoted)),
            ("name", was.name != label.name, label.name.as_deref().map(quoted)),
            (
                "parent",
                old.parent != new.parent || new.parent.is_some_and(|id| labels.stale.contains(&id)),
                self.patch.parent(new),
            ),
            ("layer", old.layer != new.layer || has_other_prefab, Some(new.layer.to_string())),
            ("prefab", has_other_prefab, new.prefab.as_deref().map(quoted)),
            ("without", old.without != new.without, without(new)),
        ];
        let first = json::items(typed).into_iter().next().map(|item| item.key).unwrap_or_default();
        for (key, _, json) in updates.into_iter().filter(|(_, differs, _)| *differs) {
            match (keys.get(key), json) {
                (Some(part), Some(json)) => self.splices.replace(part, &json),
                (Some(_), None) => changes.remove(key),
                (None, Some(json)) => changes.insert_before(
                    if key == "id" { &first } else { "components" },
                    member(key, &json),
                ),
                (None, None) => {}
            }
        }
        if has_other_values {
            let mut before = self.patch.old.components(old);
            if has_other_prefab {
                // Every value is then written again, as an override of the new prefab.
                before.values_mut().for_each(String::clear);
            }
            let sides = [before, self.patch.new.components(new), self.patch.new.inherited(new)];
            if let Some(components) =
                self.update_values(keys.get("components").copied(), Some(new.id), sides)
            {
                changes.append(member("components", &components));
            }
        }
        self.splices.change_items(typed, changes);
    }

    fn new_entity(&mut self, new: &SavedEntity) -> String {
        let Label { id, name } = self.patch.labels.of(new.id);
        let sides = [Values::new(), self.patch.new.components(new), self.patch.new.inherited(new)];
        let components = self.update_values(None, Some(new.id), sides);
        // A prefab may have another layer than 0.
        let has_layer = new.layer != 0 || new.prefab.is_some() || self.patch.labels.has_saved_ids;
        let keys = [
            ("id", id.as_deref().map(quoted)),
            ("name", name.as_deref().map(quoted)),
            ("parent", self.patch.parent(new)),
            ("layer", has_layer.then(|| new.layer.to_string())),
            ("prefab", new.prefab.as_deref().map(quoted)),
            ("without", without(new)),
            ("components", components),
        ];
        object(keys.into_iter().filter_map(|(key, json)| Some(member(key, &json?))))
    }

    /// Updates the components of an entity, or the resources, given the old, new and inherited ones. If no
    /// object was typed for them, it returns the one to add.
    fn update_values(
        &mut self,
        typed: Option<&str>,
        owner: Option<EntityId>,
        mut sides: [Values; 3],
    ) -> Option<String> {
        let labels = &self.patch.labels;
        if let Some(id) = owner {
            self.patch.pins.disguise(id, typed.unwrap_or_default(), &mut sides);
        }
        for (side, values) in sides.iter_mut().enumerate() {
            let is_stale = |id| side == 0 && labels.stale.contains(&id);
            for json in values.values_mut() {
                *json = respell(json, |id| {
                    let spelled =
                        if is_stale(id) { Some(format!("was {id}")) } else { labels.spell(id) };
                    spelled.filter(|_| !labels.texts.contains(&(owner, id)))
                });
            }
        }
        let [old, new, inherited] = sides.each_ref().map(|values| {
            values.iter().map(|(name, json)| (name.clone(), json.as_str())).collect::<Members>()
        });
        let (members, mut added) = (json::members(typed.unwrap_or_default()), Vec::new());
        let mut changes =
            if owner.is_none() { ItemChanges::lines() } else { ItemChanges::default() };
        for name in BTreeSet::from_iter(old.keys().chain(new.keys())) {
            let change = Change::of(name, [&old, &new, &inherited]);
            let place = (owner, name.clone());
            // An unchanged value may be wrong too, as when a component that required it is gone.
            let grain = match self.grains.0.get(&place) {
                Some(&grain) => grain,
                None if change.old == change.new => continue,
                None => Grain::Values,
            };
            self.changed.push(place);
            if typed.is_some() {
                change.apply_to_member(
                    &mut self.splices,
                    &mut changes,
                    (name, members.get(name).copied()),
                    grain,
                );
            } else if let Some(json) = change.new.filter(|_| change.new != change.inherited) {
                added.push(member(name, &change.spelled(json, grain)));
            }
        }
        if let Some(typed) = typed {
            self.splices.change_items(typed, changes);
        }
        (!added.is_empty()).then(|| object(added))
    }
}
