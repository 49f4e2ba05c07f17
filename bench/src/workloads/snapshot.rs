//! Copies a world of 10,000 entities, and puts the copy back in place of a changed world.
//!
//! Only shipyard can clone a world; the others are copied by hand, and bevy_ecs and sparsey are
//! let off keeping the ids.

use shipyard::sparse_set::SparseSet;
use venus_ecs::{Engine, Snapshot};

use crate::components::*;
use crate::harness::*;

fn creatures() -> impl ExactSizeIterator<Item = (Position, Velocity, Health)> + Clone {
    (0..10_000).map(creature)
}

/// Spawned between copy and restore, so that a restore which does nothing shows in the digest.
fn intruder() -> (Position, Velocity, Health) {
    creature(99_999)
}

type Columns = (Vec<Position>, Vec<Velocity>, Vec<Health>);

fn copy_hecs(from: &hecs::World, to: &mut hecs::World, ids: &mut Vec<hecs::Entity>) {
    fn column<T: hecs::Component + Copy>(
        table: &hecs::Archetype,
        batch: &hecs::ColumnBatchBuilder,
    ) {
        let mut writer = batch.writer::<T>().unwrap();
        table.get::<&T>().unwrap().iter().for_each(|&value| _ = writer.push(value));
    }
    to.clear();
    ids.clear();
    ids.extend(from.query::<hecs::Entity>().iter());
    let table = from.archetypes().find(|table| !table.is_empty()).unwrap();
    let mut kind = hecs::ColumnBatchType::new();
    kind.add::<Position>().add::<Velocity>().add::<Health>();
    let batch = kind.into_batch(table.len());
    column::<Position>(table, &batch);
    column::<Velocity>(table, &batch);
    column::<Health>(table, &batch);
    to.spawn_column_batch_at(ids, batch.build().unwrap());
}

pub fn entrants() -> Vec<Entrant> {
    let mut engine = Engine::new();
    engine.spawn_batch(creatures());
    let mut hecs = hecs::World::new();
    hecs.spawn_batch(creatures());
    let mut bevy = bevy_ecs::world::World::new();
    bevy.spawn_batch(creatures());
    let mut bevy_query = bevy.query::<(bevy_ecs::entity::Entity, &Position, &Velocity, &Health)>();
    let mut shipyard = shipyard::World::new();
    shipyard.bulk_add_entity(creatures());
    shipyard.register_clone::<(SparseSet<Position>, SparseSet<Velocity>, SparseSet<Health>)>();
    let mut sparsey = sparsey_world(|_| {});
    sparsey.extend(creatures());
    let plain: Vec<_> = creatures().collect();
    vec![
        entrant(
            (VENUS, "reused"),
            (engine, Snapshot::default()),
            |(engine, snapshot)| {
                engine.snapshot_into(snapshot);
                engine.spawn(intruder());
                engine.restore(snapshot);
            },
            Digest::digest,
        ),
        entrant(
            (HECS, "column batch"),
            (hecs, (hecs::World::new(), Vec::new())),
            |(world, (copy, ids))| {
                copy_hecs(world, copy, ids);
                world.spawn(intruder());
                copy_hecs(copy, world, ids);
            },
            Digest::digest,
        ),
        entrant(
            (BEVY, "respawn"),
            (bevy, Vec::new()),
            move |(world, copy)| {
                copy.clear();
                world.clear_trackers();
                copy.extend(bevy_query.iter(world).map(|(id, p, v, h)| (id, (*p, *v, *h))));
                let extra = world.spawn(intruder()).id();
                copy.iter().map(|(id, _)| *id).chain([extra]).for_each(|id| _ = world.despawn(id));
                world.spawn_batch(copy.iter().map(|(_, components)| *components));
            },
            Digest::digest,
        ),
        entrant(
            (SHIPYARD, "clone"),
            shipyard,
            |world| {
                let mut copy = world.clone();
                copy.register_clone::<(SparseSet<Position>, SparseSet<Velocity>, SparseSet<Health>)>();
                world.add_entity(intruder());
                *world = copy.clone();
                world.register_clone::<(SparseSet<Position>, SparseSet<Velocity>, SparseSet<Health>)>();
            },
            Digest::digest,
        ),
        entrant(
            (SPARSEY, "respawn"),
            (sparsey, Columns::default()),
            |(world, (p, v, h))| {
                world.borrow::<Position>().as_slice().clone_into(p);
                world.borrow::<Velocity>().as_slice().clone_into(v);
                world.borrow::<Health>().as_slice().clone_into(h);
                world.create(intruder());
                world.reset();
                world.extend(p.iter().zip(&*v).zip(&*h).map(|((p, v), h)| (*p, *v, *h)));
            },
            Digest::digest,
        ),
        entrant(
            (VEC, "clone_from"),
            (plain, Vec::new()),
            |(all, copy)| {
                copy.clone_from(all);
                all.push(intruder());
                all.clone_from(copy);
            },
            Digest::digest,
        ),
    ]
}
