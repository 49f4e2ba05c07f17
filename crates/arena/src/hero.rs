//! The characters that the players control.

use venus_app::prelude::*;

pub const HEARTS: u8 = 5;
const SPEED: f32 = 85.0;
const SECONDS_BETWEEN_SWINGS: f32 = 0.3;
const TUNICS: [(&str, Color); 4] = [
    ("blue", Color::rgb(80, 150, 255)),
    ("yellow", Color::rgb(255, 200, 70)),
    ("pink", Color::rgb(240, 110, 200)),
    ("white", Color::WHITE),
];

#[derive(Clone, Debug, Serialize, Deserialize, Component)]
#[component(save = "hero")]
#[serde(default)]
pub struct Hero {
    pub player: u8,
    pub hearts: u8,
    pub facing: Vec2,
    /// The cooldown: the seconds until the hero can swing again.
    pub weary: f32,
    /// The seconds until the hero can be hurt again.
    pub safe: f32,
}

impl Default for Hero {
    fn default() -> Self {
        Self { player: 0, hearts: HEARTS, facing: Vec2::Y, weary: 0.0, safe: 0.0 }
    }
}

impl Hero {
    pub fn of(engine: &Engine, player: u8) -> Option<EntityId> {
        engine
            .query::<(EntityId, &Self)>()
            .find(|(_, hero)| hero.player == player)
            .map(|(id, _)| id)
    }

    /// Returns the name and the colour of a player's tunic.
    pub fn tunic(player: u8) -> (&'static str, Color) {
        TUNICS[usize::from(player) % TUNICS.len()]
    }
}

pub struct Heroes;

impl Subsystem for Heroes {
    fn requirements(&self) -> Requirements {
        Requirements::group::<Hero>()
    }

    fn step(&mut self, group: &mut Group, tick: &mut Tick) -> Result<()> {
        let layer = group.layer();
        for (id, hero, transform, body, sprite) in
            group.query_mut::<(EntityId, &mut Hero, &Transform, &mut Body, &mut Sprite)>()
        {
            let pad = Pad::of(tick, hero.player)?;
            let direction = pad.axis("move")?;
            // The velocity eases towards the input, so that knockback isn't cancelled at once.
            body.velocity += (direction * SPEED - body.velocity) * (18.0 * tick.dt()).min(1.0);
            hero.weary = (hero.weary - tick.dt()).max(0.0);
            hero.safe = (hero.safe - tick.dt()).max(0.0);
            let swings_at_mouse = pad.pressed("swing at mouse")?;
            hero.facing =
                if swings_at_mouse { pad.pointer() - transform.position } else { direction }
                    .normalize_or(hero.facing);
            if (swings_at_mouse || pad.pressed("swing")?) && hero.weary == 0.0 {
                hero.weary = SECONDS_BETWEEN_SWINGS;
                let mut ahead = Transform::from(hero.facing * 11.0 - vec2(0.0, 2.0));
                ahead.face(hero.facing);
                let slash = tick.spawn_prefab(Prefab::from("slash").on_layer(layer).with(ahead))?;
                tick.set_parent(slash, id);
                tick.emit(PlaySound::new("swing").at(transform.position));
            }
            update_sprite(sprite, hero, direction != Vec2::ZERO);
        }
        Ok(())
    }
}

fn update_sprite(sprite: &mut Sprite, hero: &Hero, is_walking: bool) {
    let side = match hero.facing {
        Vec2 { y: 0.75.., .. } => "down",
        Vec2 { y: ..-0.75, .. } => "up",
        _ => "side",
    };
    let clip = format!("{}-{side}", if is_walking { "walk" } else { "idle" });
    if let [_shadow, figure, tunic] = &mut sprite.parts[..] {
        figure.play(&clip);
        tunic.play(&clip);
        tunic.tint = Hero::tunic(hero.player).1;
    }
    sprite.flip_x = side == "side" && hero.facing.x < 0.0;
    sprite.tint =
        if (hero.safe * 10.0) as u32 % 2 == 1 { Color::WHITE.faded(0.35) } else { Color::WHITE };
}
