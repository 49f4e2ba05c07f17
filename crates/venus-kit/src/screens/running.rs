//! The stack of screens, with the title and the pause menu.

use venus_app::prelude::*;
use venus_ecs::crossbeam_channel::Receiver;

use super::lobby::Lobby;
use super::rebinding::Prompt;
use super::{Screens, ShowTitle};
use crate::dialogue::Dialogues;
use crate::fade::Fade;
use crate::ui::Ui;

const FADE_SECONDS: f32 = 0.4;

#[derive(Clone, Debug, PartialEq)]
pub enum Screen {
    Title,
    Slots,
    Delete(String),
    Pause,
    /// The question whether to leave although the game couldn't be saved.
    Unsaved,
    Options,
    Controls,
    Rebind,
    Page(usize),
    Online,
    #[cfg_attr(not(feature = "net"), expect(dead_code))]
    Lobby,
}

pub struct Running {
    pub screens: Screens,
    pub ui: Ui,
    pub stack: Vec<Screen>,
    /// The slots, as they were when their screen was opened.
    pub slots: Vec<Slot>,
    pub prompt: Prompt,
    pub lobby: Lobby,
    /// Whether the game that is being played is saved in a slot.
    pub has_slot: bool,
    title_world: Snapshot,
    title_requests: Receiver<ShowTitle>,
}

impl Running {
    pub fn new(mut screens: Screens, game: &mut Game) -> Result<Self> {
        // The screens emit these from outside the ticks, which a recording must be able to hold.
        Fade::register(&mut game.engine)?;
        game.engine.register_event::<PlaySound>("2d:play-sound")?;
        game.engine.register_event::<ShowTitle>("kit:show-title")?;
        let skips_title =
            screens.skips_title.unwrap_or(game.is_headless()) || game.has_foreign_world();
        let mut running = Self {
            lobby: Lobby::new(screens.online.take(), game, !skips_title)?,
            ui: Ui::new(screens.theme.clone()),
            stack: Vec::new(),
            slots: Vec::new(),
            prompt: Prompt::default(),
            has_slot: false,
            title_world: game.engine.snapshot(),
            title_requests: game.engine.subscribe(),
            screens,
        };
        if skips_title {
            running.new_game(game)?;
        } else {
            running.stack.push(Screen::Title);
        }
        Ok(running)
    }

    pub fn frame(&mut self, game: &mut Game) -> Result<()> {
        let was_open = !self.stack.is_empty();
        let mut outcome = self.follow_room(game);
        let is_asked = self.title_requests.try_iter().count() > 0 && !Lobby::is_in_room(game);
        if (is_asked || self.lobby.has_ended(game)?) && !game.has_foreign_world() {
            outcome = self.leave_game(game);
        } else if self.stack.is_empty() {
            self.play(game);
        } else if self.stack[0] == Screen::Pause && game.devices.take_press(Key::GamepadStart) {
            self.stack.clear();
        }
        if let Some(screen) = self.stack.last().cloned() {
            outcome = outcome.and(self.show(&screen, game));
        }
        // The world behind the title goes on, so that it can be animated.
        if was_open || !self.stack.is_empty() {
            game.is_paused = self.stack.first() == Some(&Screen::Pause);
        }
        if was_open && self.stack.is_empty() {
            self.ui.close(&mut game.devices);
        }
        outcome
    }

    fn play(&mut self, game: &mut Game) {
        // A bot, a game in a room, or one that the editor is attached to, goes on behind other windows.
        let is_in_room = Lobby::is_in_room(game);
        let goes_on =
            self.screens.skips_title == Some(true) || game.has_foreign_world() || is_in_room;
        let is_left = game.has_lost_focus() && !goes_on;
        let Game { engine, devices, list, .. } = game;
        // Another menu, of the game's own, has the input.
        if devices.is_captured() {
            return;
        }
        let side = self.ui.theme.row_height();
        let corner = Rect::new(list.view().size.x - 1.5 * side, 0.0, 1.5 * side, 1.5 * side);
        for x in [-0.125, 0.125] {
            let bar = Rect::around(corner.center() + vec2(x * side, 0.0), vec2(0.125, 0.5) * side);
            list.fill(Depth::HUD, bar.grown(Vec2::ONE), Color::BLACK.faded(0.3));
            list.fill(Depth::HUD, bar, Color::WHITE.faded(0.7));
        }
        let is_pointed_at = corner.contains(list.view().to_screen(devices.pointer));
        if is_left
            | devices.take_press(Key::Escape)
            | devices.take_press(Key::GamepadStart)
            | (is_pointed_at && devices.take_press(Key::MouseLeft))
        {
            self.stack.push(Screen::Pause);
        } else if !is_in_room {
            // The pointer works the box from outside the inputs, so the others wouldn't see it.
            Dialogues::follow_pointer(engine, devices, list);
        }
    }

    fn show(&mut self, screen: &Screen, game: &mut Game) -> Result<()> {
        let mut outcome = Ok(());
        if *screen == Screen::Rebind {
            // The menu would take some of the keys.
            outcome = self.listen(game);
        }
        let (name, seconds) = (format!("{screen:?}"), game.frame_seconds());
        self.ui.begin(&name, &mut game.devices, &game.list, seconds);
        let shown = match screen {
            Screen::Title => self.title(game),
            Screen::Slots => self.slots(game),
            Screen::Delete(slot) => self.delete(game, slot),
            Screen::Pause => self.pause(game),
            Screen::Unsaved => self.unsaved(game),
            Screen::Options => self.options(game),
            Screen::Controls => self.controls(game),
            Screen::Rebind => self.rebind(),
            &Screen::Page(index) => self.page(game, index),
            Screen::Online => self.online(game),
            Screen::Lobby => self.lobby(game),
        };
        if let Some(sound) = self.ui.end(&mut game.devices, &mut game.list) {
            game.engine.emit(sound)?;
        }
        if !self.stack.contains(screen) {
            self.ui.forget(&name);
        }
        outcome.and(shown)
    }

    fn title(&mut self, game: &mut Game) -> Result<()> {
        self.ui.bare(vec2(0.5, 0.45));
        match &self.screens.logo {
            Some(logo) => self.ui.picture(logo),
            None => {
                let usual = self.ui.theme.heading.clone();
                let size = 2.0 * usual.font_size();
                let style = usual
                    .with_font_size(size)
                    .with_align(vec2(0.5, 0.5))
                    .with_wrap(game.list.view().size.x);
                let at = (game.list.view().size * vec2(0.5, 0.22)).round();
                style.draw(&mut game.list, Depth::HUD.with_y(1.0), at, &self.screens.title);
                self.ui.bare(vec2(0.5, 0.75));
            }
        }
        self.ui.space(self.ui.theme.padding);
        let plays = self.button("Play");
        if self.lobby.is_offered() && self.button("Online") {
            self.stack.push(Screen::Online);
        }
        if self.button("Options") {
            self.stack.push(Screen::Options);
        }
        for (index, (name, _)) in self.screens.pages.iter().enumerate() {
            if self.ui.button(name) {
                self.stack.push(Screen::Page(index));
            }
        }
        if game.can_quit() && self.button("Quit") {
            game.quit();
        }
        match self.screens.slots {
            _ if !plays => Ok(()),
            0 => self.begin_game(game, Self::new_game),
            _ => self.open_slots(game),
        }
    }

    fn pause(&mut self, game: &mut Game) -> Result<()> {
        self.heading(if Lobby::is_in_room(game) { "The game goes on" } else { "Paused" });
        if self.button("Resume") || self.ui.back() {
            self.stack.clear();
        }
        if self.button("Options") {
            self.stack.push(Screen::Options);
        }
        if game.has_foreign_world() {
            if game.can_quit() && self.button("Quit") {
                game.quit();
            }
        } else if self.button(if self.has_slot { "Save and leave" } else { "Leave" }) {
            self.leave_game(game)?;
        }
        Ok(())
    }

    fn unsaved(&mut self, game: &mut Game) -> Result<()> {
        self.heading("The game couldn't be saved");
        self.back_button();
        if self.button("Leave anyway") {
            self.show_title(game)?;
        }
        Ok(())
    }

    fn page(&mut self, game: &mut Game, index: usize) -> Result<()> {
        let (name, widgets) = &mut self.screens.pages[index];
        self.ui.heading(name);
        let outcome = widgets(&mut self.ui, game);
        self.back_button();
        outcome
    }

    pub fn new_game(&mut self, game: &mut Game) -> Result<()> {
        (self.screens.new_game)(&mut game.engine)?;
        self.lobby.add_local_players(game)
    }

    /// Starts to play in the world that `fill` makes from the title's. If that fails, the title's stays.
    pub fn begin_game(
        &mut self,
        game: &mut Game,
        fill: impl FnOnce(&mut Self, &mut Game) -> Result<()>,
    ) -> Result<()> {
        game.engine.restore(&self.title_world);
        fill(self, game).inspect_err(|_| game.engine.restore(&self.title_world))?;
        self.stack.clear();
        cut(game)
    }

    fn leave_game(&mut self, game: &mut Game) -> Result<()> {
        game.autosave_now().inspect_err(|_| self.stack = vec![Screen::Pause, Screen::Unsaved])?;
        self.show_title(game)
    }

    fn show_title(&mut self, game: &mut Game) -> Result<()> {
        self.lobby.leave(game);
        self.restore_title(game)
    }

    pub fn restore_title(&mut self, game: &mut Game) -> Result<()> {
        game.stop_autosave();
        self.has_slot = false;
        game.engine.restore(&self.title_world);
        self.stack = vec![Screen::Title];
        cut(game)
    }

    pub fn say(&self, words: &str) -> String {
        (self.screens.translate)(words)
    }

    pub fn heading(&mut self, words: &str) {
        self.ui.heading(&self.say(words));
    }

    pub fn button(&mut self, words: &str) -> bool {
        self.ui.button(&self.say(words))
    }

    pub fn back_button(&mut self) {
        if self.button("Back") || self.ui.back() {
            self.stack.pop();
        }
    }
}

fn cut(game: &mut Game) -> Result<()> {
    game.list.teleport_all();
    Ok(game.engine.emit(Fade::reveal(FADE_SECONDS))?)
}
