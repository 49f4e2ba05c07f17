//! The screens around a game: title, save slots, pause and options.
//!
//! They form a stack, which is empty during play. The world behind the title is the one that set-up
//! left. A snapshot of it is restored before each new game and each load, so nothing carries over from
//! one slot to another.

#[cfg_attr(not(feature = "net"), path = "screens/no_lobby.rs")]
mod lobby;
mod options;
mod rebinding;
mod running;
mod slots;

use running::Running;
use venus_app::prelude::*;

use crate::theme::Theme;
use crate::ui::Ui;

type Start = Box<dyn FnMut(&mut Engine) -> Result<()>>;
type Widgets = Box<dyn FnMut(&mut Ui, &mut Game) -> Result<()>>;

/// The event that saves the game and goes back to the title screen, as after the ending.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct ShowTitle;

/// A game's title screen, save slots, pause menu and options. It needs the feature `app`.
///
/// Escape, a gamepad's Start button and a button at the top right pause the game, and so does a switch
/// to another window. A game that is being played is [autosaved](Game::autosave) in its slot.
///
/// ```
/// # use venus_kit::prelude::*;
/// # App::new("demo").arguments(["--ticks", "3"]).run(|game| {
/// // This comes last in set-up.
/// Screens::new("Moon Miner", |engine| {
///     engine.spawn(Transform::at(160.0, 90.0));
///     Ok(())
/// })
/// .add_to(game)
/// # })?;
/// # venus_ecs::anyhow::Ok(())
/// ```
#[doc(alias("MainMenu", "PauseMenu", "TitleScreen"))]
#[must_use]
pub struct Screens {
    title: String,
    logo: Option<Picture>,
    theme: Theme,
    slots: u8,
    skips_title: Option<bool>,
    new_game: Start,
    options: Option<Widgets>,
    pages: Vec<(String, Widgets)>,
    translate: Box<dyn Fn(&str) -> String>,
    online: lobby::Setup,
}

impl Screens {
    /// Creates the screens. `new_game` turns the world that set-up left into the start of a game.
    pub fn new(title: &str, new_game: impl FnMut(&mut Engine) -> Result<()> + 'static) -> Self {
        Self {
            title: title.to_owned(),
            logo: None,
            theme: Theme::default(),
            slots: 3,
            skips_title: None,
            new_game: Box::new(new_game),
            options: None,
            pages: Vec::new(),
            translate: Box::new(str::to_owned),
            online: None,
        }
    }

    /// Shows a picture in place of the title.
    pub fn logo(self, logo: Picture) -> Self {
        Self { logo: Some(logo), ..self }
    }

    /// Sets the look and sound.
    pub fn theme(self, theme: Theme) -> Self {
        Self { theme, ..self }
    }

    /// Sets the number of save slots, which is 3 by default. Their names are `"1"`, `"2"` and so on. With
    /// 0, each game is a new one, and nothing is saved.
    pub fn slots(self, slots: u8) -> Self {
        Self { slots, ..self }
    }

    /// Sets whether a new game begins at once, in no slot, as a bot or a test needs. By default it does
    /// in a run without a window, and it always does with `--load`, `--replay` and the editor.
    pub fn skip_title(self, skips_title: bool) -> Self {
        Self { skips_title: Some(skips_title), ..self }
    }

    /// Adds the game's own widgets to the options. Keep their values in a [setting](Game::add_setting).
    pub fn options(self, widgets: impl FnMut(&mut Ui, &mut Game) -> Result<()> + 'static) -> Self {
        Self { options: Some(Box::new(widgets)), ..self }
    }

    /// Adds a screen of the game's own, such as the credits, with a button on the title screen. It gets
    /// a heading and a button that goes back.
    pub fn page(
        mut self,
        name: &str,
        widgets: impl FnMut(&mut Ui, &mut Game) -> Result<()> + 'static,
    ) -> Self {
        self.pages.push((name.to_owned(), Box::new(widgets)));
        self
    }

    /// Adds online play to the title screen, with a lobby. It needs the feature `net`.
    ///
    /// Every new game, alone or in a room, then begins with `new_game`, and gets its characters from
    /// [`Online::on_join`]. A game in a room is saved in no slot, and goes on behind the pause menu.
    #[cfg(feature = "net")]
    #[doc(alias("lobby", "multiplayer"))]
    pub fn online(self, online: Online) -> Self {
        Self { online: Some(online), ..self }
    }

    /// Passes each of the screens' own words through `translate`, which returns the one to show.
    #[doc(alias("localize", "i18n"))]
    pub fn translate(self, translate: impl Fn(&str) -> String + 'static) -> Self {
        Self { translate: Box::new(translate), ..self }
    }

    /// Starts the screens. Call it at the end of set-up.
    ///
    /// # Errors
    ///
    /// If the title is skipped, it returns the error of `new_game`.
    pub fn add_to(self, game: &mut Game) -> Result<()> {
        let mut running = Running::new(self, game)?;
        game.on_frame(move |game| running.frame(game));
        Ok(())
    }
}
