//! The shooter in bevy_ecs, on one thread, with its systems in the same order as in the others.

use bevy_ecs::change_detection::DetectChangesMut;
use bevy_ecs::message::{Message, Messages};
use bevy_ecs::prelude::*;
use bevy_ecs::schedule::ScheduleConfigs;
use bevy_ecs::system::ScheduleSystem;

use super::game::*;
use super::visit;

#[derive(Resource)]
struct Enemies(Grid<Entity>);

#[derive(Resource)]
struct Score(u64);

impl Message for Hit<Entity> {}
impl Message for Died {}

pub fn new<const TUNED: bool>() -> (World, Schedule) {
    let mut world = World::new();
    world.insert_resource(Enemies(Grid::new()));
    world.insert_resource(Score(0));
    world.init_resource::<Messages<Hit<Entity>>>();
    world.init_resource::<Messages<Died>>();
    populate!(|parts| world.spawn(parts).id());

    let mut systems: Vec<ScheduleConfigs<ScheduleSystem>> = Vec::new();
    macro_rules! add {
        ($name:ident, $a:ident: $A:ident $(, $b:ident: $B:ident)*) => {
            let system = |mut query: Query<(&mut $A, $(&$B),*)>| {
                visit::<TUNED, _>(&mut query, |(mut $a, $($b),*)| {
                    $name(if TUNED { $a.bypass_change_detection() } else { &mut $a } $(, $b)*)
                });
            };
            systems.push(system.into_configs())
        };
    }
    for_plain_systems!(add);
    let contact = (fire::<TUNED>, index::<TUNED>, collide::<TUNED>, damage);
    systems.push((contact.chain(), die::<TUNED>, burst, count, expire::<TUNED>).chain());

    let mut schedule = Schedule::default();
    schedule.add_systems(systems.into_iter().reduce(|all, next| (all, next).chain()).unwrap());
    (world, schedule)
}

fn fire<const TUNED: bool>(turrets: Query<(&Weapon, &Position, &Angle)>, mut commands: Commands) {
    visit::<TUNED, _>(&turrets, |(weapon, &position, &angle)| {
        if weapon.wait == 0 {
            with_kind!(weapon.kind, |parts| commands.spawn(parts).id(), bullet(position, angle));
        }
    });
}

fn index<const TUNED: bool>(
    enemies: Query<(Entity, &Position), With<Enemy>>,
    mut grid: ResMut<Enemies>,
) {
    let Enemies(grid) = &mut *grid;
    grid.clear();
    visit::<TUNED, _>(&enemies, |(id, position)| grid.insert(id, position));
}

fn collide<const TUNED: bool>(
    bullets: Query<(Entity, &Position, &Bullet)>,
    grid: Res<Enemies>,
    mut hits: MessageWriter<Hit<Entity>>,
    mut commands: Commands,
) {
    visit::<TUNED, _>(&bullets, |(id, position, bullet)| {
        if grid.0.collide(position, bullet, |hit| _ = hits.write(hit)) {
            commands.entity(id).despawn();
        }
    });
}

fn damage(mut hits: MessageReader<Hit<Entity>>, mut healths: Query<&mut Health>) {
    for hit in hits.read() {
        if let Ok(mut health) = healths.get_mut(hit.target) {
            health.points = health.points.saturating_sub(hit.damage);
        }
    }
}

fn die<const TUNED: bool>(
    enemies: Query<(Entity, &Health, &Position, &Enemy)>,
    mut deaths: MessageWriter<Died>,
    mut commands: Commands,
) {
    visit::<TUNED, _>(&enemies, |(id, health, &position, enemy)| {
        if health.points == 0 {
            deaths.write(Died { position, number: enemy.number });
            commands.entity(id).despawn();
        }
    });
}

fn burst(mut deaths: MessageReader<Died>, mut commands: Commands) {
    for died in deaths.read() {
        burst!(died, |parts| commands.spawn(parts).id());
    }
}

fn count(mut deaths: MessageReader<Died>, mut score: ResMut<Score>) {
    for died in deaths.read() {
        score.0 += u64::from(died.number);
    }
}

fn expire<const TUNED: bool>(mortals: Query<(Entity, &Lifetime)>, mut commands: Commands) {
    visit::<TUNED, _>(&mortals, |(id, lifetime)| {
        if lifetime.frames == 0 {
            commands.entity(id).despawn();
        }
    });
}

pub fn frame((world, schedule): &mut (World, Schedule)) {
    schedule.run(world);
    world.resource_mut::<Messages<Hit<Entity>>>().update();
    world.resource_mut::<Messages<Died>>().update();
    world.clear_trackers();
}

pub fn score((world, _): &(World, Schedule)) -> u64 {
    world.resource::<Score>().0
}
