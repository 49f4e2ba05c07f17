//! Finds what the game loop has changed since the last line of a recording.

use std::collections::{BTreeMap, BTreeSet};

use hashbrown::HashMap;

use super::edit::{AllocatorEdit, Edit, EntityEdit};
use super::format::Line;
use crate::component::{Component, ComponentId, Location, Saving, unknown_json};
use crate::entity::{Allocator, with_resolver};
use crate::json::{Fingerprint, entry};
use crate::serialize::{Codec, Instance, codec_of, live_references, rows, to_checked_json};
use crate::world::{EntityStorage, Observer, Transient, World};

/// The world as of the last line. Resources note their own writes, so only their names are kept.
#[derive(Default)]
pub struct Baseline {
    storage: EntityStorage,
    ticks: u64,
    resources: Vec<(ComponentId, Saving)>,
    removed: BTreeSet<String>,
}

impl Baseline {
    pub fn new(world: &World) -> Self {
        let mut baseline = Self::default();
        baseline.storage.assign(&world.storage);
        baseline
    }

    pub fn update(&mut self, world: &mut World) {
        if world.storage.is_changed(Observer::Recorder) {
            self.storage.assign(&world.storage);
        }
        self.ticks = world.ticks;
        let descriptors = world.resources.sorted().into_iter().map(|value| value.__descriptor());
        self.resources = descriptors.map(|descriptor| (descriptor.id, descriptor.saving)).collect();
        self.removed.clone_from(&world.resources.removed);
        world.mark_seen(Observer::Recorder);
    }

    /// Returns a line that leads from the baseline to `world`, or `None` if only a whole save can. That
    /// save then also reports a value that can't be written.
    pub fn diff(&self, world: &World) -> Option<Line> {
        if world.poisoned {
            return None;
        }
        let mut diff = Diff {
            world,
            codecs: HashMap::new(),
            versions: BTreeMap::new(),
            fingerprints: Default::default(),
        };
        let (set, edit) = with_resolver(live_references(&world.storage.structure), || {
            let changed = world.resources.unrecorded().into_iter();
            let changed = changed.filter(|value| value.__descriptor().saving != Saving::Transient);
            let set = changed.map(|value| Some((value.name().to_owned(), diff.write(value)?)));
            Some((set.collect::<Option<_>>()?, self.edit(&mut diff)?))
        })?;
        let versions =
            diff.versions.into_iter().map(|(name, version)| (name.to_owned(), version.to_string()));
        let edit = Some(edit.to_json()).filter(|json| json != "{}");
        Some(Line { edit, set, versions: versions.collect(), ..Line::default() })
    }

    fn edit(&self, diff: &mut Diff) -> Option<Edit> {
        let World { storage, resources, ticks, .. } = diff.world;
        let mut edit = Edit {
            tick: (*ticks != self.ticks).then_some(*ticks),
            removed: (resources.removed != self.removed).then(|| resources.removed.clone()),
            ..Edit::default()
        };
        for (_, saving) in self.resources.iter().filter(|(id, _)| resources.by_id(*id).is_none()) {
            edit.unset.extend(recordable_name(*saving)?.map(str::to_owned));
        }
        if storage.is_changed(Observer::Recorder) {
            let (old, new) = (&self.storage.structure, &storage.structure);
            edit.ids = allocator_edit(&self.storage.allocator, &storage.allocator);
            let changes = storage.unseen_changes();
            edit.changes = (self.storage.unseen_changes() != changes).then_some(changes);
            edit.despawn =
                old.ids(&old.tables.order).filter(|&id| new.locate(id).is_none()).collect();
            for location in new.tables.order.iter().flat_map(|&span| rows(diff.world, span)) {
                edit.entities.extend(diff.entity(&self.storage, location)?);
            }
        }
        Some(edit)
    }
}

/// Returns `Some(None)` for a type that isn't recorded, and `None` for one that an edit can't name.
fn recordable_name(saving: Saving) -> Option<Option<&'static str>> {
    match saving {
        Saving::Saved(name) | Saving::Declared(name, _) => Some(Some(name)),
        Saving::Transient => Some(None),
        Saving::Unknown(..) | Saving::Unregistered => None,
    }
}

fn allocator_edit(old: &Allocator, new: &Allocator) -> Option<AllocatorEdit> {
    let keep = old.free.iter().zip(&new.free).take_while(|(old, new)| old == new).count();
    let is_same = (old.slots, old.dangling, &old.free) == (new.slots, new.dangling, &new.free);
    (!is_same).then(|| AllocatorEdit {
        slots: new.slots,
        outside: new.dangling,
        keep,
        free: new.free[keep..].to_vec(),
    })
}

struct Diff<'w> {
    world: &'w World,
    codecs: HashMap<ComponentId, Option<Codec>>,
    /// The versions of the values that were written, except for version 1.
    versions: BTreeMap<&'static str, u32>,
    fingerprints: [Fingerprint; 2],
}

/// What a save says of an entity besides its components.
#[derive(PartialEq)]
struct Placement<'s> {
    layer: i32,
    row: u32,
    name: Option<&'s str>,
    parent: Option<crate::entity::EntityId>,
    prefab: Option<&'s str>,
    transient: bool,
}

impl<'s> Placement<'s> {
    fn of(storage: &'s EntityStorage, location: Location) -> Self {
        let EntityStorage { structure, stores, .. } = storage;
        Self {
            layer: structure.table(location.table).layer,
            row: location.row,
            name: structure.names.get(location.id),
            parent: structure.hierarchy.parent(location.id),
            prefab: stores
                .of::<Instance>()
                .and_then(|store| store.get(location))
                .map(Instance::prefab),
            transient: stores.has(Transient::__id(), location),
        }
    }
}

fn value_of(
    storage: &EntityStorage,
    component: ComponentId,
    location: Location,
) -> Option<&dyn Component> {
    storage.stores.find(component)?.value(location)
}

impl Diff<'_> {
    /// Returns `Some(None)` if the entity is as it was.
    fn entity(
        &mut self,
        baseline: &EntityStorage,
        location: Location,
    ) -> Option<Option<EntityEdit>> {
        let storage = &*self.world.storage;
        let (placement, old) =
            (Placement::of(storage, location), baseline.structure.locate(location.id));
        // No save holds a transient entity, so its types need no names.
        let is_ignored = |saving| {
            saving == Saving::Transient || (placement.transient && saving == Saving::Unregistered)
        };
        let was_transient = old.is_some_and(|old| baseline.stores.has(Transient::__id(), old));

        let (mut changed, mut without) = (Vec::new(), Vec::new());
        for component in storage.structure.table(location.table).components() {
            let Some(value) = value_of(storage, component, location) else { continue };
            let saving = storage.stores.get(component).descriptor().with_registered_name().saving;
            let before = old
                .and_then(|old| value_of(baseline, component, old))
                .filter(|_| placement.transient || !was_transient);
            if !is_ignored(saving) && !before.is_some_and(|before| self.is_same(before, value)) {
                changed.push(entry(value.name(), &self.write(value)?));
            }
        }
        for old in old.iter() {
            for component in baseline.structure.table(old.table).components() {
                let saving =
                    baseline.stores.get(component).descriptor().with_registered_name().saving;
                let is_lost = baseline.stores.has(component, *old)
                    && !storage.stores.has(component, location);
                if is_lost && !is_ignored(saving) {
                    without.extend(recordable_name(saving)?.map(str::to_owned));
                }
            }
        }
        if changed.is_empty()
            && without.is_empty()
            && old.is_some_and(|old| Placement::of(baseline, old) == placement)
        {
            return Some(None);
        }
        let Placement { layer, row, name, parent, prefab, transient } = placement;
        let (name, prefab) = (name.map(str::to_owned), prefab.map(str::to_owned));
        let components = format!("{{{}}}", changed.join(", "));
        Some(Some(EntityEdit {
            id: location.id,
            new: old.is_none(),
            layer,
            row,
            name,
            parent,
            prefab,
            transient,
            without,
            components,
        }))
    }

    fn is_same(&mut self, old: &dyn Component, new: &dyn Component) -> bool {
        if let Some(json) = unknown_json(new) {
            return unknown_json(old) == Some(json);
        }
        let Some(codec) = codec(&mut self.codecs, self.world, new) else { return false };
        let Some(direct) = codec.direct else {
            return codec.to_json(old).ok() == codec.to_json(new).ok();
        };
        let [before, after] = &mut self.fingerprints;
        before.clear();
        after.clear();
        (direct.fingerprint)(old, before).is_ok()
            && (direct.fingerprint)(new, after).is_ok()
            && before == after
    }

    fn write(&mut self, value: &dyn Component) -> Option<String> {
        let codec = codec(&mut self.codecs, self.world, value)?;
        let version = codec.descriptor.versions.version();
        if version > 1 {
            self.versions.insert(codec.descriptor.name(), version);
        }
        if self.world.catalog.settings.read_back {
            to_checked_json(codec, value).ok()
        } else {
            codec.to_json(value).ok()
        }
    }
}

/// Returns the codec that playback will read the value with, if there is one.
fn codec<'c>(
    codecs: &'c mut HashMap<ComponentId, Option<Codec>>,
    world: &World,
    value: &dyn Component,
) -> Option<&'c Codec> {
    let look_up = || {
        let name = recordable_name(value.__descriptor().saving)??;
        let codec = codec_of(&world.catalog, name).ok()?;
        (codec.descriptor.id == value.__value_id()
            && !world.catalog.settings.dropped.contains(name))
        .then_some(codec)
    };
    codecs.entry(value.__value_id()).or_insert_with(look_up).as_ref()
}
