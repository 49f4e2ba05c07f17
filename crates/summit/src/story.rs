//! The beginning, the conversations and the ending.

use venus_kit::prelude::*;

use crate::hero::{self, GEMS, Hero};
use crate::places::{self, Exit};

/// Someone or something that speaks when the hero presses up in front of it.
#[derive(Clone, Default, Serialize, Deserialize, Component)]
#[component(save = "talker")]
#[serde(default)]
struct Talker {
    conversation: String,
    /// The conversation that begins by itself, the first time that the hero comes by.
    greeting: Option<String>,
}

/// The resource that names the level for players. Each level sets it.
#[derive(Clone, Default, Serialize, Deserialize, Component)]
#[component(save = "place", hints(resource))]
struct Place(String);

pub fn add(engine: &mut Engine) -> Result<()> {
    engine.insert_resource(Place::default());
    engine.add_subsystem(each_tick("talk", talk))?;
    Ok(engine.add_subsystem(on_event("endings", after_dialogue))?)
}

pub fn begin(engine: &mut Engine) -> Result<()> {
    Ok(engine.new_game("foothills", &SceneOptions::new()).map(drop)?)
}

pub fn summary(engine: &Engine) -> Result<String> {
    let Place(place) = engine.resource()?;
    let Hero { gems, has_won, .. } =
        hero::find(engine).map(|found| found.1.clone()).unwrap_or_default();
    Ok(format!("{place}, {gems}/{GEMS} gems{}", if has_won { ", won" } else { "" }))
}

/// Returns what the hero would talk to or walk through by pressing up.
pub fn within_reach(entities: &Entities, world: &impl ReadResources) -> Option<EntityId> {
    let (id, hero, _) = hero::find(entities)?;
    let is_free =
        hero.pose.is_none() && !Dialogue::is_open(world) && entities.get::<Body>(id)?.is_grounded();
    let mut touched = world.resource::<Contacts>().ok()?.of(id).map(|contact| contact.b);
    touched.find(|&other| is_free && (entities.has::<Talker>(other) || entities.has::<Exit>(other)))
}

fn talk(entities: &mut Entities, tick: &mut Tick) -> Result<()> {
    let Some(other) = within_reach(entities, tick) else { return Ok(()) };
    let is_asked = Pad::of(tick, 0)?.pressed("move.up")?;
    if let Some(talker) = entities.get_mut::<Talker>(other) {
        if let Some(name) = talker.greeting.take().or(is_asked.then(|| talker.conversation.clone()))
        {
            tick.emit(StartDialogue::new(&name));
        }
    } else if let Some(exit) = entities.get::<Exit>(other).filter(|_| is_asked) {
        places::leave_by(exit.clone(), entities, tick)?;
    }
    Ok(())
}

fn after_dialogue(ended: &DialogueEnded, entities: &mut Entities, tick: &mut Tick) -> Result<()> {
    match ended.conversation.as_str() {
        "light the beacon" => win(entities, tick),
        "stay" => hero::pose(entities, None),
        "go home" => {
            tick.emit(ShowTitle);
            hero::pose(entities, None)
        }
        _ => Ok(()),
    }
}

fn win(entities: &mut Entities, tick: &mut Tick) -> Result<()> {
    let beacon = entities.find("beacon").context("there is no entity named \"beacon\"")?;
    places::light(entities, beacon, "beacon-lit");
    tick.add(beacon, Talker { conversation: "burning".into(), greeting: None });
    tick.emit(Burst::new(
        "fireworks",
        Transform::in_world(entities, beacon).position - vec2(0.0, 36.0),
    ));
    tick.emit(PlaySound::new("win"));
    tick.emit(Shake::new(3.0, 0.6));
    let hero = entities.single_mut::<&mut Hero>()?;
    hero.has_won = true;
    let seconds = (tick.ticks() as f32 * tick.dt()) as u32;
    let ending = StartDialogue::new("ending")
        .with("gems", format!("{} of {GEMS}", hero.gems))
        .with("tumbles", hero.tumbles)
        .with("time", format!("{}:{:02}", seconds / 60, seconds % 60));
    tick.emit_after(3.0, ending)?;
    hero::pose(entities, Some("cheer"))
}
