pub use venus_kit::prelude::*;

pub const DT: f32 = 1.0 / 60.0;
pub const VIEW: Vec2 = vec2(320.0, 180.0);

pub fn with(plugin: impl Plugin) -> Engine {
    let mut engine = Engine::new();
    engine.add_plugin(plugin).unwrap();
    engine
}

pub fn run(engine: &mut Engine, ticks: u32) {
    for _ in 0..ticks {
        engine.step(DT).unwrap();
    }
}

pub fn hold(engine: &mut Engine, actions: &[&str], ticks: u32) {
    Input::holding(engine, actions.iter().copied()).unwrap().send(engine, 0);
    run(engine, ticks);
}

pub fn position(engine: &Engine, id: EntityId) -> Vec2 {
    Transform::in_world(engine, id).position
}

pub fn drawn(engine: &mut Engine) -> DrawList {
    let mut list = DrawList::new(VIEW);
    list.aim(engine);
    engine.draw(&mut list, 0.0).unwrap();
    list
}

pub fn error_of<T, E: std::fmt::Display>(result: Result<T, E>) -> String {
    format!("{:#}", result.err().expect("it should have failed"))
}

/// Asserts that a save at any tick changes no later byte. `act` is called before each tick.
pub fn assert_resumes(build: impl Fn() -> Engine, ticks: u64, act: impl Fn(&mut Engine)) {
    let (mut straight, mut resumed) = (build(), build());
    for tick in 0..ticks {
        let save = resumed.serialize().unwrap();
        resumed = build();
        resumed.deserialize(&save).unwrap();
        for engine in [&mut straight, &mut resumed] {
            act(engine);
            run(engine, 1);
        }
        assert_eq!(straight.serialize().unwrap(), resumed.serialize().unwrap(), "tick {tick}");
    }
}

/// Returns where the first glyph of `text` is, if the list shows that text in the default font.
pub fn find_text(list: &DrawList, text: &str) -> Option<Vec2> {
    let glyphs = |list: &DrawList| {
        let quads = list.quads().into_iter().filter(|quad| quad.color.0[..3] != [0; 3]);
        let glyphs = quads.filter_map(|quad| Some((quad.picture.clone()?, quad.corners()[0])));
        glyphs.unzip::<_, _, Vec<_>, Vec<_>>()
    };
    let mut sample = DrawList::new(vec2(2000.0, 100.0));
    TextStyle::default().draw(&mut sample, Depth::HUD, Vec2::ZERO, text);
    let ((wanted, _), (shown, corners)) = (glyphs(&sample), glyphs(list));
    shown
        .windows(wanted.len())
        .position(|run| run == wanted)
        .map(|index| corners[index] + vec2(2.0, 6.0))
}
