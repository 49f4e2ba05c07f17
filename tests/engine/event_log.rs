use serde::{Deserialize, Serialize};
use venus_ecs::prelude::*;
use venus_ecs::{each_tick, on_event};

#[derive(Debug, Serialize, Deserialize)]
struct Ring(u32);
struct Bark;
struct Unheard;
struct Pat;

#[derive(Clone, Component)]
struct Dog;

fn bark(tick: &mut Tick) -> Result<()> {
    tick.emit(Bark);
    Ok(())
}

struct Dogs;

impl Subsystem for Dogs {
    fn init(&mut self, init: &mut Init<Self>) -> Result<()> {
        init.on(|_, _: &Ring, _, tick| bark(tick));
        init.on_addressed(Requirements::group::<Dog>(), |_, _: &Pat, _, _, _| Ok(()));
        init.on_enter(Requirements::group::<Dog>(), |_, _, _, tick| bark(tick));
        Ok(())
    }
}

fn game() -> Result<Engine> {
    let mut engine = Engine::new();
    engine.register_event::<Ring>("ring")?;
    engine.add_subsystem(each_tick("visitor", |entities, tick| {
        tick.emit(Ring(1));
        tick.emit(Unheard);
        tick.emit_to(entities.single::<EntityId>()?, Pat);
        Ok(())
    }))?;
    engine.add_subsystem_with(Dogs, Options::new().named("dog"))?;
    engine.add_subsystem(on_event("parrot", |_: &Ring, _, tick| bark(tick)))?;
    engine.add_subsystem(on_event("cat", |_: &Bark, _, _| Ok(())))?;
    engine.log_contents_of::<Ring>();
    Ok(engine)
}

fn lines(engine: &mut Engine) -> Vec<String> {
    let lines = engine.take_event_log().into_iter().map(|event| {
        let target = event.target.map(|id| format!(" at {id}")).unwrap_or_default();
        let name = event.contents.unwrap_or(event.name);
        format!("{} {}: {name}{target} > {}", event.tick, event.sender, event.handlers.join(" "))
    });
    lines.collect()
}

#[test]
fn each_event_is_logged_once_with_its_sender_and_handlers() -> Result<()> {
    // History and checking take other paths through a tick.
    for set_up in [
        |_: &mut Engine| {},
        |it: &mut Engine| it.start_history(1 << 20),
        |it: &mut Engine| it.set_checking(true),
    ] {
        let mut engine = game()?;
        set_up(&mut engine);
        let dog = engine.spawn((Dog, Transient));
        engine.emit_after(0.0, Ring(2))?;
        engine.step(0.1)?;
        engine.emit_to(dog, Pat)?;
        let wanted = [
            "1 dog: Bark > cat",
            "1 a timer: Ring(2) > dog parrot",
            "1 dog: Bark > cat",
            "1 parrot: Bark > cat",
            "1 visitor: Unheard > ",
            "1 visitor: Ring(1) > dog parrot",
            "1 dog: Bark > cat",
            "1 parrot: Bark > cat",
            "1 visitor: Pat at 0v1 > dog",
            "2 outside: Pat at 0v1 > dog",
        ];
        assert_eq!(lines(&mut engine), wanted);
        engine.rerun(|engine| engine.step(0.1))?;
        assert_eq!(lines(&mut engine), [""; 0]);
    }
    Ok(())
}
