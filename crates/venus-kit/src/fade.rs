//! Fades of the whole picture.

use serde::{Deserialize, Serialize};
use venus_2d::prelude::*;
use venus_ecs::{Entered, LevelEntered, Levels, State, TimerId, each_tick, on_event};

use crate::setters::setters;

/// The event that covers the picture with a colour, and uncovers it. It needs the [`Fades`] plugin.
/// It is only for show: play goes on beneath it.
#[doc(alias = "transition")]
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Fade {
    /// The colour, which is black by default.
    pub color: Color,
    /// The seconds in which the picture is covered.
    pub cover: f32,
    /// The seconds in which it then comes back.
    pub uncover: f32,
}

setters!(Fade: with_color(color: Color));

impl Fade {
    /// Lets recordings and timers hold it.
    pub(crate) fn register(engine: &mut Engine) -> Result<()> {
        Ok(engine.register_event::<Self>("kit:fade")?)
    }

    /// Creates a fade out and back in, which takes `seconds` in all.
    pub fn through(seconds: f32) -> Self {
        Self { color: Color::BLACK, cover: seconds / 2.0, uncover: seconds / 2.0 }
    }

    /// Creates a fade in, which starts with the picture covered.
    pub fn reveal(seconds: f32) -> Self {
        Self { color: Color::BLACK, cover: 0.0, uncover: seconds }
    }

    /// Emits this fade, and then `event` at the moment when the picture is covered. That is a
    /// [timer](Tick::emit_after), so a save in between loses nothing.
    ///
    /// # Errors
    ///
    /// Fails as [`Tick::emit_after`] does, as for an event that isn't registered.
    pub fn then<E: 'static>(self, tick: &mut Tick, event: E) -> Result<TimerId> {
        let timer = tick.emit_after(self.cover, event)?;
        tick.emit(self);
        Ok(timer)
    }
}

#[derive(Clone, Default, Component)]
#[component(transient)]
struct Curtain {
    fade: Option<Fade>,
    is_closing: bool,
    opacity: f32,
}

impl Curtain {
    fn start(&mut self, fade: Fade) {
        (self.fade, self.is_closing) = (Some(fade), fade.cover > 0.0);
        if !self.is_closing {
            self.opacity = 1.0;
        }
    }

    fn advance(&mut self, fade: Fade, dt: f32) {
        if self.is_closing {
            self.opacity = (self.opacity + dt / fade.cover).min(1.0);
            self.is_closing = self.opacity < 0.999;
        } else {
            self.opacity = (self.opacity - dt / fade.uncover.max(0.0)).max(0.0);
            self.fade.take_if(|_| self.opacity == 0.0);
        }
    }
}

type AddTrigger = Box<dyn FnOnce(&mut Engine) -> Result<()>>;

/// The plugin that shows each [`Fade`], above the HUD and below menus.
///
/// ```
/// # use venus_kit::prelude::*;
/// # let mut engine = Engine::new();
/// engine.add_plugin(Fades::new().on_levels(Fade::reveal(0.4)))?;
/// # venus_ecs::anyhow::Ok(())
/// ```
#[derive(Default)]
#[must_use]
pub struct Fades(Vec<AddTrigger>);

impl Fades {
    /// Creates the plugin.
    pub fn new() -> Self {
        Self::default()
    }

    /// Starts this fade at each change of level, but not when a level is added to others.
    pub fn on_levels(self, fade: Fade) -> Self {
        self.on("fade on levels".into(), fade, |_: &LevelEntered, tick| {
            tick.resource::<Levels>().is_ok_and(|levels| levels.present().count() == 1)
        })
    }

    /// Starts this fade whenever the game enters this state.
    pub fn on_state<S: State + std::fmt::Debug>(self, state: S, fade: Fade) -> Self {
        let name = format!("fade on {}::{state:?}", std::any::type_name::<S>());
        self.on(name, fade, move |Entered(entered): &Entered<S>, _| *entered == state)
    }

    fn on<E: 'static>(
        mut self,
        name: String,
        fade: Fade,
        applies: impl Fn(&E, &Tick) -> bool + 'static,
    ) -> Self {
        self.0.push(Box::new(move |engine| {
            Ok(engine.add_subsystem(on_event(&name, move |event: &E, _, tick| {
                if applies(event, tick) {
                    tick.emit(fade);
                }
                Ok(())
            }))?)
        }));
        self
    }
}

impl Plugin for Fades {
    fn build(self, engine: &mut Engine) -> Result<()> {
        Fade::register(engine)?;
        engine.insert_resource(Curtain::default());
        engine.add_subsystem(on_event("start fades", |&fade: &Fade, _, tick| {
            // No save holds a fade, so a load couldn't end one that never ends.
            ensure!(
                (fade.cover + fade.uncover).is_finite(),
                "a fade takes {} and {} seconds: both must be finite",
                fade.cover,
                fade.uncover
            );
            tick.resource_mut::<Curtain>()?.start(fade);
            Ok(())
        }))?;
        engine.add_subsystem(each_tick("fades", |_, tick| {
            if let (Some(fade), dt) = (tick.resource::<Curtain>()?.fade, tick.dt()) {
                tick.resource_mut::<Curtain>()?.advance(fade, dt);
            }
            Ok(())
        }))?;
        engine.add_drawer(FadeDrawer)?;
        self.0.into_iter().try_for_each(|add| add(engine))
    }
}

struct FadeDrawer;

impl Drawer for FadeDrawer {
    type Canvas = DrawList;

    fn end(&mut self, _: &Entities, frame: &Frame, list: &mut DrawList) -> Result<()> {
        if let Curtain { fade: Some(fade), opacity, .. } = frame.resource()? {
            let whole = Rect { min: Vec2::ZERO, max: list.view().size };
            list.fill(Depth::HUD.with_y(0.0), whole, fade.color.faded(*opacity));
        }
        Ok(())
    }
}
