//! A pause menu: save slots, typing a name, and rebinding a key.
//!
//! `cargo run -p venus-app --example menu`

use venus_app::prelude::*;

#[derive(Clone, Serialize, Deserialize, Component)]
#[component(save = "hero")]
struct Hero {
    name: String,
    position: Vec2,
    cheers: u32,
}

#[derive(Clone, Copy, PartialEq)]
enum Screen {
    Playing,
    Menu,
    Naming,
    Rebinding,
}

fn main() -> Result<()> {
    App::new("venus-menu").touch_stick("move").touch_button("cheer").run(|game| {
        let engine = &mut game.engine;
        let controls = Controls::new().action("cheer", [Key::Space, Key::GamepadSouth]);
        engine.add_plugin(controls.action("fail", [Key::F8]).action("panic", [Key::F9]))?;
        engine.add_subsystem(each::<&mut Hero>("play", play))?;
        engine.spawn(Hero { name: "Ada".into(), position: vec2(160.0, 120.0), cheers: 0 });
        game.set_summary(|engine| {
            let Hero { name, cheers, .. } = engine.single::<&Hero>()?;
            Ok(format!("{name}, cheers: {cheers}"))
        });
        game.list.background = Color::rgb(40, 52, 84);
        game.on_draw(|Game { engine, list, .. }| {
            let Hero { name, position, cheers } = engine.single::<&Hero>()?;
            let depth = Depth::new(0, 0.0);
            list.fill(depth, Rect::around(*position, vec2(8.0, 8.0)), Color::rgb(255, 200, 80));
            let label = format!("{name}: {cheers}");
            list.text(depth, *position + vec2(8.0, -2.0), 1.0, &label, Color::WHITE);
            Ok(())
        });

        let (mut screen, mut slots) = (Screen::Playing, game.slots()?);
        game.on_frame(move |game| {
            let before = screen;
            screen = update(game, screen)?;
            // While the input is captured, no key of the menu's reaches the hero.
            game.is_paused = screen != Screen::Playing;
            game.devices.set_captured(game.is_paused);
            if screen != before {
                slots = game.slots()?;
            }
            draw(game, screen, &slots);
            Ok(())
        });
        Ok(())
    })
}

fn play(hero: &mut Hero, tick: &mut Tick) -> Result<()> {
    let pad = Pad::of(tick, 0)?;
    hero.position += pad.axis("move")? * 80.0 * tick.dt();
    hero.cheers += u32::from(pad.pressed("cheer")?);
    ensure!(!pad.pressed("fail")?, "this is how an error looks");
    assert!(!pad.pressed("panic")?, "this is how a panic looks");
    Ok(())
}

fn update(game: &mut Game, screen: Screen) -> Result<Screen> {
    let devices = &mut game.devices;
    Ok(match screen {
        Screen::Playing if devices.take_press(Key::Escape) => Screen::Menu,
        Screen::Menu => match devices.take_any_press() {
            Some(Key::Escape) => Screen::Playing,
            Some(Key::S) => game.save("quick").map(|()| Screen::Playing)?,
            Some(Key::L) => game.load("quick").map(|()| Screen::Playing)?,
            Some(Key::B) => Screen::Rebinding,
            Some(Key::N) => {
                devices.start_text_entry("");
                Screen::Naming
            }
            _ => screen,
        },
        Screen::Naming if devices.take_press(Key::Enter) => {
            let name = devices.end_text_entry().unwrap_or_default();
            game.engine.single_mut::<&mut Hero>()?.name = name;
            Screen::Menu
        }
        Screen::Rebinding => match devices.take_any_press() {
            Some(key) => {
                Bindings::bind(&mut game.engine, 0, "cheer", [key]).map(|()| Screen::Menu)?
            }
            None => screen,
        },
        _ => screen,
    })
}

fn draw(game: &mut Game, screen: Screen, slots: &[Slot]) {
    let mut lines = vec![match screen {
        Screen::Playing => "WASD: walk   Space: cheer   Esc: menu   F8: fail   F9: panic".into(),
        Screen::Menu => "S: save   L: load   N: name   B: rebind cheering   Esc: back".into(),
        Screen::Naming => format!("Type a name, and Enter: {}_", game.devices.text().unwrap_or("")),
        Screen::Rebinding => "Press the key for cheering".into(),
    }];
    if screen == Screen::Menu {
        lines.extend(slots.iter().map(|slot| format!("{}: {}", slot.name, slot.summary)));
    }
    for (row, line) in lines.iter().enumerate() {
        game.list.text(Depth::HUD, vec2(8.0, 8.0 + 10.0 * row as f32), 1.0, line, Color::WHITE);
    }
}
