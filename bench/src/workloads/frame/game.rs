//! The shooter's components and rules. No result depends on the order in which entities are visited.

use serde::{Deserialize, Serialize};
use venus_ecs::Component;

pub use crate::components::{Health, Kind, Position, Sprite, Velocity};
use crate::components::{components, for_peers};

components! {
    "enemy" Enemy { number: u32 }
    "weapon" Weapon { wait: u32, kind: u32 }
    "bullet" Bullet { damage: u32 }
    "lifetime" Lifetime { frames: u32 }
    "force" Force { x: f32, y: f32 }
    "drag" Drag { factor: f32 }
    "angle" Angle { turns: f32 }
    "spin" Spin { turns: f32 }
    "animation" Animation { elapsed: f32, rate: f32 }
    "fade" Fade { alpha: f32 }
    "size" Size { scale: f32 }
    "growth" Growth { rate: f32 }
    "sway" Sway { offset: f32, speed: f32 }
    "shield" Shield { charge: f32 }
    "heat" Heat { degrees: f32 }
    "depth" Depth { key: f32 }
    "bounds" Bounds { left: f32, top: f32, right: f32, bottom: f32 }
    "visible" Visible { in_view: bool }
    "trail" Trail { x: f32, y: f32 }
}

const DT: f32 = 1.0 / 60.0;
const FIELD: f32 = 4096.0;
const CELL: f32 = 64.0;
const HIT_RADIUS: f32 = 12.0;
const RELOAD_FRAMES: u32 = 20;
pub const ENEMIES: u32 = 4000;
pub const TURRETS: u32 = 1000;
pub const PROPS: u32 = 10_000;
pub const PARTICLES_PER_DEATH: u32 = 8;

/// Defines the systems that only change components, as functions of one entity, and a macro that
/// passes their list to `$wire`.
macro_rules! plain_systems {
    ($dollar:tt $(fn $name:ident($a:ident: &mut $A:ident $(, $b:ident: &$B:ident)*) $body:block)*) => {
        $(#[inline] pub fn $name($a: &mut $A $(, $b: &$B)*) $body)*

        macro_rules! for_plain_systems {
            ($dollar wire:ident) => { $($dollar wire!($name, $a: $A $(, $b: $B)*);)* };
        }
        pub(super) use for_plain_systems;
    };
}

plain_systems! { $
    fn steer(force: &mut Force, position: &Position, _enemy: &Enemy) {
        (force.x, force.y) = ((FIELD / 2.0 - position.y) / 99.0, (position.x - FIELD / 2.0) / 99.0);
    }
    fn accelerate(velocity: &mut Velocity, force: &Force) {
        velocity.x += force.x * DT;
        velocity.y += force.y * DT;
    }
    fn brake(velocity: &mut Velocity, drag: &Drag) {
        velocity.x *= drag.factor;
        velocity.y *= drag.factor;
    }
    fn limit_speed(velocity: &mut Velocity, _enemy: &Enemy) {
        (velocity.x, velocity.y) = (velocity.x.clamp(-60.0, 60.0), velocity.y.clamp(-60.0, 60.0));
    }
    fn remember(trail: &mut Trail, position: &Position) {
        (trail.x, trail.y) = (position.x, position.y);
    }
    fn travel(position: &mut Position, velocity: &Velocity) {
        position.x += velocity.x * DT;
        position.y += velocity.y * DT;
    }
    fn wrap(position: &mut Position, _velocity: &Velocity) {
        (position.x, position.y) = (wrapped(position.x, FIELD), wrapped(position.y, FIELD));
    }
    fn turn(angle: &mut Angle, spin: &Spin) {
        angle.turns = wrapped(angle.turns + spin.turns * DT, 1.0);
    }
    fn play(animation: &mut Animation) {
        animation.elapsed = wrapped(animation.elapsed + animation.rate * DT, 8.0);
    }
    fn pick_frame(sprite: &mut Sprite, animation: &Animation) {
        sprite.frame = animation.elapsed as u32;
    }
    fn age(lifetime: &mut Lifetime) {
        lifetime.frames -= 1;
    }
    fn fade_out(fade: &mut Fade, lifetime: &Lifetime) {
        fade.alpha = (lifetime.frames as f32 / 20.0).min(1.0);
    }
    fn grow(size: &mut Size, growth: &Growth) {
        size.scale += growth.rate * DT;
    }
    fn swing(sway: &mut Sway) {
        sway.speed -= sway.offset * 9.0 * DT;
        sway.offset += sway.speed * DT;
    }
    fn lean(angle: &mut Angle, sway: &Sway) {
        angle.turns = sway.offset * 0.02;
    }
    fn recharge(shield: &mut Shield, health: &Health) {
        shield.charge = (shield.charge + DT).min(health.points as f32);
    }
    fn reload(weapon: &mut Weapon) {
        weapon.wait = weapon.wait.checked_sub(1).unwrap_or(RELOAD_FRAMES - 1);
    }
    fn cool(heat: &mut Heat, weapon: &Weapon) {
        heat.degrees = heat.degrees * 0.98 + if weapon.wait == 0 { 9.0 } else { 0.0 };
    }
    fn flash(fade: &mut Fade, shield: &Shield) {
        fade.alpha = 0.5 + shield.charge / 6.0;
    }
    fn measure(bounds: &mut Bounds, position: &Position, size: &Size) {
        let (Position { x, y }, half) = (*position, size.scale * 8.0);
        *bounds = Bounds { left: x - half, top: y - half, right: x + half, bottom: y + half };
    }
    fn cull(visible: &mut Visible, bounds: &Bounds) {
        let across = (bounds.right > 1000.0) & (bounds.left < 2920.0);
        visible.in_view = across & (bounds.bottom > 1000.0) & (bounds.top < 2080.0);
    }
    fn sort_key(depth: &mut Depth, position: &Position) {
        depth.key = position.y;
    }
}

#[inline]
fn wrapped(value: f32, end: f32) -> f32 {
    value + if value < 0.0 { end } else { 0.0 } - if value >= end { end } else { 0.0 }
}

/// Calls `$spawn` with the components and one of ten markers, which makes ten archetypes of each family.
macro_rules! with_kind {
    ($kind:expr, $spawn:expr, $components:expr) => {
        with_kind!($kind, $spawn, $components, 0 1 2 3 4 5 6 7 8 9)
    };
    ($kind:expr, $spawn:expr, $components:expr, $($number:literal)*) => {
        match $kind % 10 {
            $($number => _ = $spawn($components.with(Kind::<$number>)),)*
            _ => unreachable!(),
        }
    };
}
pub(super) use with_kind;

/// Defines a family: a function that returns its components, to which `with` adds a marker. The
/// result is a flat tuple, since hecs takes no other.
macro_rules! family {
    ($Family:ident, $new:ident($($argument:ident: $Argument:ty),*) { $($Type:ident: $value:expr),* }) => {
        pub struct $Family($($Type),*);

        #[inline]
        pub fn $new($($argument: $Argument),*) -> $Family {
            $Family($($value),*)
        }

        impl $Family {
            #[inline]
            #[allow(non_snake_case)]
            pub fn with<K>(self, kind: K) -> ($($Type,)* K) {
                let Self($($Type),*) = self;
                ($($Type,)* kind)
            }
        }
    };
}

const SPRITE: Sprite = Sprite { sheet: 0, frame: 0 };
const NO_BOUNDS: Bounds = Bounds { left: 0.0, top: 0.0, right: 0.0, bottom: 0.0 };

family!(EnemyParts, enemy(number: u32) {
    Position: scattered(number), Velocity: heading(number, 30.0), Force: Force { x: 0.0, y: 0.0 },
    Enemy: Enemy { number }, Health: Health { points: 3 }, Shield: Shield { charge: 0.0 },
    Fade: Fade { alpha: 1.0 }, Sprite: SPRITE, Size: Size { scale: 1.0 }, Bounds: NO_BOUNDS,
    Visible: Visible { in_view: false }
});
family!(TurretParts, turret(number: u32) {
    Position: scattered(!number), Weapon: Weapon { wait: number / 10 % RELOAD_FRAMES, kind: number },
    Heat: Heat { degrees: 0.0 }, Angle: Angle { turns: 0.0 }, Spin: Spin { turns: 0.25 },
    Sprite: SPRITE, Depth: Depth { key: 0.0 }
});
family!(BulletParts, bullet(from: Position, angle: Angle) {
    Position: from, Velocity: heading(angle.turns.to_bits() ^ from.x.to_bits(), 200.0),
    Bullet: Bullet { damage: 1 }, Lifetime: Lifetime { frames: 60 }, Sprite: SPRITE,
    Trail: Trail { x: from.x, y: from.y }
});
family!(ParticleParts, particle(from: Position, number: u32) {
    Position: from, Velocity: heading(number, 90.0), Drag: Drag { factor: 0.95 },
    Lifetime: Lifetime { frames: 30 + number % 20 }, Fade: Fade { alpha: 1.0 }, Sprite: SPRITE,
    Size: Size { scale: 0.2 }, Growth: Growth { rate: 1.0 }, Angle: Angle { turns: 0.0 },
    Spin: Spin { turns: 0.9 }
});
family!(PropParts, prop(number: u32) {
    Position: scattered(number + (1 << 30)), Sprite: SPRITE, Angle: Angle { turns: 0.0 },
    Animation: Animation { elapsed: (number % 8) as f32, rate: 6.0 }, Depth: Depth { key: 0.0 },
    Sway: Sway { offset: 1.0, speed: 0.0 }, Size: Size { scale: 2.0 }, Bounds: NO_BOUNDS,
    Visible: Visible { in_view: false }
});

/// Returns two numbers from 0 to 1 that depend only on `seed`.
fn noise(seed: u32) -> [f32; 2] {
    let mixed = (u64::from(seed) + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let mixed = (mixed ^ mixed >> 29).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    [mixed >> 48, mixed >> 32 & 0xffff].map(|part| part as f32 / 65536.0)
}

fn scattered(seed: u32) -> Position {
    let [x, y] = noise(seed).map(|part| part * FIELD);
    Position { x, y }
}

fn heading(seed: u32, speed: f32) -> Velocity {
    let [x, y] = noise(seed ^ 0x5555).map(|part| (part * 2.0 - 1.0) * speed);
    Velocity { x, y }
}

pub struct Hit<Id> {
    pub target: Id,
    pub damage: u32,
}

pub struct Died {
    pub position: Position,
    pub number: u32,
}

const CELLS_ACROSS: usize = (FIELD / CELL) as usize;

/// The enemies in each cell, as linked lists.
#[derive(Clone)]
pub struct Grid<Id> {
    first: Vec<u32>,
    entries: Vec<(Id, Position, u32)>,
}

impl<Id: Copy> Grid<Id> {
    pub fn new() -> Self {
        Self { first: vec![u32::MAX; CELLS_ACROSS * CELLS_ACROSS], entries: Vec::new() }
    }

    pub fn clear(&mut self) {
        self.first.fill(u32::MAX);
        self.entries.clear();
    }

    #[inline]
    fn cell(position: &Position) -> usize {
        let [x, y] = [position.x, position.y].map(|at| (at / CELL) as i32 as usize % CELLS_ACROSS);
        y * CELLS_ACROSS + x
    }

    #[inline]
    pub fn insert(&mut self, id: Id, position: &Position) {
        let next =
            std::mem::replace(&mut self.first[Self::cell(position)], self.entries.len() as _);
        self.entries.push((id, *position, next));
    }

    /// Calls `hit` for each enemy in the bullet's cell that it touches, and returns whether there is one.
    #[inline]
    pub fn collide(&self, at: &Position, bullet: &Bullet, mut hit: impl FnMut(Hit<Id>)) -> bool {
        let (mut next, mut has_hit) = (self.first[Self::cell(at)], false);
        while let Some(&(target, Position { x, y }, after)) = self.entries.get(next as usize) {
            let (dx, dy) = (x - at.x, y - at.y);
            if dx * dx + dy * dy < HIT_RADIUS * HIT_RADIUS {
                hit(Hit { target, damage: bullet.damage });
                has_hit = true;
            }
            next = after;
        }
        has_hit
    }
}

/// Spawns the level, through `$spawn`.
macro_rules! populate {
    ($spawn:expr) => {
        (0..ENEMIES).for_each(|number| with_kind!(number, $spawn, enemy(number)));
        (0..TURRETS).for_each(|number| with_kind!(number, $spawn, turret(number)));
        (0..PROPS).for_each(|number| with_kind!(number, $spawn, prop(number)));
    };
}
pub(super) use populate;

/// Spawns a dead enemy's particles and its successor, through `$spawn`.
macro_rules! burst {
    ($died:expr, $spawn:expr) => {{
        let &Died { position, number } = $died;
        for part in 0..PARTICLES_PER_DEATH {
            with_kind!(number, $spawn, particle(position, number * PARTICLES_PER_DEATH + part));
        }
        with_kind!(number, $spawn, enemy(number + ENEMIES));
    }};
}
pub(super) use burst;
