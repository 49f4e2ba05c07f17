//! Takes a snapshot of 10,000 entities, changes the world, and restores the snapshot.
//!
//! Of the other libraries, only shipyard can clone a world, so the rest are copied manually.
//! bevy_ecs and sparsey aren't required to preserve ids.

use shipyard::sparse_set::SparseSet;
use venus_ecs::{Engine, Snapshot};

use crate::components::*;
use crate::harness::*;

fn creatures() -> impl ExactSizeIterator<Item = (Position, Velocity, Health)> + Clone {
    (0..10_000).map(creature)
}

/// Returns an entity to spawn before the restore, so that the digest catches a restore that does nothing.
fn extra_entity() -> (Position, Velocity, Health) {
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

pub fn cases() -> Vec<Case> {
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
        case(
            (VENUS, "reused"),
            (engine, Snapshot::default()),
            |(engine, snapshot)| {
                engine.snapshot_into(snapshot);
                engine.spawn(extra_entity());
                engine.restore(snapshot);
            },
            Digest::digest,
        ),
        case(
            (HECS, "column batch"),
            (hecs, (hecs::World::new(), Vec::new())),
            |(world, (copy, ids))| {
                copy_hecs(world, copy, ids);
                world.spawn(extra_entity());
                copy_hecs(copy, world, ids);
            },
            Digest::digest,
        ),
        case(
            (BEVY, "respawn"),
            (bevy, Vec::new()),
            move |(world, copy)| {
                copy.clear();
                world.clear_trackers();
                copy.extend(bevy_query.iter(world).map(|(id, p, v, h)| (id, (*p, *v, *h))));
                let extra = world.spawn(extra_entity()).id();
                copy.iter().map(|(id, _)| *id).chain([extra]).for_each(|id| _ = world.despawn(id));
                world.spawn_batch(copy.iter().map(|(_, components)| *components));
            },
            Digest::digest,
        ),
        case(
            (SHIPYARD, "clone"),
            shipyard,
            |world| {
                let mut copy = world.clone();
                copy.register_clone::<(SparseSet<Position>, SparseSet<Velocity>, SparseSet<Health>)>();
                world.add_entity(extra_entity());
                *world = copy.clone();
                world.register_clone::<(SparseSet<Position>, SparseSet<Velocity>, SparseSet<Health>)>();
            },
            Digest::digest,
        ),
        case(
            (SPARSEY, "respawn"),
            (sparsey, Columns::default()),
            |(world, (p, v, h))| {
                world.borrow::<Position>().as_slice().clone_into(p);
                world.borrow::<Velocity>().as_slice().clone_into(v);
                world.borrow::<Health>().as_slice().clone_into(h);
                world.create(extra_entity());
                world.reset();
                world.extend(p.iter().zip(&*v).zip(&*h).map(|((p, v), h)| (*p, *v, *h)));
            },
            Digest::digest,
        ),
        case(
            (VEC, "clone_from"),
            (plain, Vec::new()),
            |(all, copy)| {
                copy.clone_from(all);
                all.push(extra_entity());
                all.clone_from(copy);
            },
            Digest::digest,
        ),
    ]
}
