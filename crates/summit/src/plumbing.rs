//! All that isn't the game itself: the loop, the files, the menus and the engine's plugins.

use venus_kit::prelude::*;

use crate::story;

pub fn app() -> App {
    let app = App::new("summit").title("Summit").assets(assets!());
    app.touch_stick("move").touch_button("jump").flag("--bot", "let the computer play")
}

pub fn setup(game: &mut Game) -> Result<()> {
    let (Game { engine, assets, .. }, theme) = (&mut *game, theme());
    let jump = [Key::Space, Key::Enter, Key::GamepadSouth];
    engine.add_plugin(Controls::new().action("jump", jump))?;
    engine.add_plugin(Controllers::new())?;
    engine.add_plugin(Paths::new())?;
    engine.add_plugin(Tweens::new())?;
    engine.add_plugin(Physics::new().gravity(vec2(0.0, 900.0)).rigid_bodies())?;
    let rules = [crate::hero::add, crate::enemies::add, crate::places::add, story::add];
    rules.iter().try_for_each(|add| add(engine))?;
    engine.add_drawer(crate::hud::Hud)?;
    engine.add_plugin(Sounds::new())?;
    engine.add_plugin(TileMaps::new())?;
    engine.add_plugin(Sprites::default())?;
    engine.add_plugin(Particles::new())?;
    engine.add_plugin(Cameras::new())?;
    engine.add_plugin(Fades::new())?;
    engine.add_plugin(Dialogues::new("jump").theme(theme.clone()))?;
    for name in ["hero", "things", "props"] {
        engine.add_sheet(assets, name, &format!("art/{name}.json"))?;
    }
    engine.add_effects(assets, "effects.json")?;
    engine.add_conversations(assets, "conversations.json")?;
    engine.add_prefabs(assets, "prefabs.json")?;
    for name in ["title", "foothills", "mine", "peak"] {
        engine.add_level(assets, name, &format!("levels/{name}.json"))?;
    }
    engine.change_level("title", &SceneOptions::new())?;
    game.set_summary(story::summary);
    let is_bot = game.flags.has("--bot")?;
    if is_bot {
        game.on_tick(crate::bot::play);
    }
    let logo = Picture::new("art/logo.png", Rect::new(0.0, 0.0, 176.0, 50.0));
    Screens::new("Summit", story::begin).logo(logo).theme(theme).skip_title(is_bot).add_to(game)
}

fn theme() -> Theme {
    let frame = |x| Picture::new("art/ui.png", Rect::new(x, 0.0, 24.0, 24.0));
    let [panel, button, focus] = [0.0, 24.0, 48.0].map(|x| Panel::nine_slice(frame(x), 6.0));
    let theme = Theme::default().with_panel(panel).with_button(button).with_focus(focus);
    theme.with_focus_sound("focus").with_press_sound("press").with_typing_sound("blip")
}
