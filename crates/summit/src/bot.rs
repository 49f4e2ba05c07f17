//! A computer player that follows a fixed route. Its place on the route is in the save, so it goes on
//! from a save exactly as it would have without one.

use Step::{Await, Climb, Drop, Enter, Jump, Lift, Ride, Run};
use venus_kit::prelude::*;

use crate::enemies::Enemy;
use crate::hero;

/// Places are in tiles.
#[derive(Clone, Copy)]
enum Step {
    Run(f32),
    /// Jumps, and steers to this column until it lands.
    Jump(f32),
    /// Climbs up to this row.
    Climb(f32),
    Drop,
    /// Presses up.
    Enter,
    /// Waits for a lift to rest at this column and row.
    Lift(f32, f32),
    /// Stands until it has been carried to this column and row.
    Ride(f32, f32),
    /// Waits for the entity of this name to topple.
    Await(&'static str),
}

#[rustfmt::skip]
const ROUTE: &[Step] = &[
    // The foothills, as far as the mine.
    Run(16.5), Jump(19.0), Run(20.5), Jump(23.0), Run(27.3), Jump(31.5), Run(44.0), Run(45.0),
    Lift(47.5, 16.0), Jump(47.5), Ride(53.5, 15.0), Jump(56.5), Run(71.0), Enter,
    // The mine.
    Run(18.0), Drop, Drop, Drop, Run(26.5), Jump(28.5), Run(29.3), Jump(33.0), Run(45.0), Climb(16.0),
    Run(50.3), Await("pillar"), Run(59.5), Jump(62.0), Run(71.3), Jump(75.0),
    Lift(77.5, 23.5), Jump(77.5), Ride(77.5, 11.0), Jump(80.0), Run(87.0), Enter,
    // Through the door.
    Run(82.0), Run(91.0), Enter,
    // The peak.
    Run(11.5), Jump(13.5), Run(18.3), Jump(22.5), Run(27.0), Lift(29.5, 37.0), Jump(29.5), Ride(36.5, 36.0),
    Jump(39.5), Run(55.0), Climb(26.0), Run(50.7), Jump(46.5), Run(43.7), Jump(39.5), Run(37.0),
    Lift(34.5, 25.0), Jump(34.5), Ride(27.5, 24.0), Jump(24.0), Run(19.0), Jump(19.0), Run(20.0), Jump(22.0),
    Run(23.0), Jump(26.5), Run(30.3), Jump(33.5), Run(36.3), Jump(39.5), Run(52.0), Enter,
];

#[derive(Clone, Default, Serialize, Deserialize, Component)]
#[component(save = "bot", hints(resource, internal))]
struct Bot {
    step: usize,
    /// The ticks that this step has taken so far.
    ticks: u32,
    /// The hero's checkpoint, and the step to go on with from there.
    checkpoint: (Vec2, usize),
}

pub fn play(game: &mut Game) -> Result<()> {
    let (dt, engine) = (game.dt(), &mut game.engine);
    let has_won = |engine: &Engine| hero::find(engine).is_some_and(|(_, hero, _)| hero.has_won);
    let (had_won, mut bot) =
        (has_won(engine), engine.resource::<Bot>().cloned().unwrap_or_default());
    let actions = bot.decide(engine).unwrap_or_default();
    Input::holding(engine, actions)?.send(engine, 0);
    engine.insert_resource(bot);
    engine.step(dt)?;
    if has_won(engine) && !had_won {
        game.print("won");
    }
    Ok(())
}

impl Bot {
    fn decide(&mut self, engine: &Engine) -> Option<Vec<&'static str>> {
        let (id, hero, position) = hero::find(engine)?;
        if Dialogue::is_open(engine) {
            return engine.ticks().is_multiple_of(20).then(|| vec!["jump"]);
        }
        if self.checkpoint.0 != hero.checkpoint {
            self.checkpoint = (hero.checkpoint, self.step);
        }
        if hero.pose.as_deref() == Some("hurt") {
            (self.step, self.ticks) = (self.checkpoint.1, 0);
        }
        let step = *ROUTE.get(self.step).filter(|_| hero.pose.is_none())?;
        let (at, body) = (in_tiles(position), engine.get::<Body>(id)?);
        let towards = |x: f32| match x - at.x - body.velocity.x / 200.0 {
            ..-0.15 => vec!["move.left"],
            0.15.. => vec!["move.right"],
            _ => Vec::new(),
        };
        let has_landed = self.ticks > 4 && body.is_grounded();
        let jump = if self.ticks > 0 { vec!["jump"] } else { Vec::new() };
        let (is_done, actions) = match step {
            Run(x) => {
                let is_blocked = body.velocity.x == 0.0 && self.ticks > 10;
                let hops = if body.is_grounded() {
                    (is_blocked || is_enemy_ahead(engine, at, x)) && self.ticks.is_multiple_of(2)
                } else {
                    body.velocity.y < 0.0
                };
                let hop = if hops { jump } else { Vec::new() };
                ((x - at.x).abs() < 0.3 && body.is_grounded(), [towards(x), hop].concat())
            }
            Jump(x) => (has_landed, [towards(x), jump].concat()),
            Climb(y) => (at.y < y + 0.2 && body.is_grounded(), vec!["move.up"]),
            Drop => (has_landed, [vec!["move.down"], jump].concat()),
            Enter => (self.ticks > 2, vec!["move.up"]),
            Lift(x, y) => {
                let mut lifts = engine.query::<(&PathFollower, &Transform)>();
                (
                    lifts.any(|(_, lift)| in_tiles(lift.position).distance(vec2(x, y)) < 0.8),
                    Vec::new(),
                )
            }
            Ride(x, y) => (at.distance(vec2(x, y)) < 0.8, Vec::new()),
            Await(name) => {
                (Transform::in_world(engine, engine.find(name)?).rotation > 1.5, Vec::new())
            }
        };
        (self.step, self.ticks) =
            if is_done { (self.step + 1, 0) } else { (self.step, self.ticks + 1) };
        Some(actions)
    }
}

/// The middle of the tile (0, 0) is at (0, 0).
fn in_tiles(position: Vec2) -> Vec2 {
    position / 16.0 - 0.5
}

fn is_enemy_ahead(engine: &Engine, at: Vec2, goal: f32) -> bool {
    engine.query::<(&Enemy, &Transform)>().any(|(_, enemy)| {
        let away = in_tiles(enemy.position) - at;
        (0.0..2.2).contains(&(away.x * (goal - at.x).signum())) && away.y.abs() < 1.0
    })
}
