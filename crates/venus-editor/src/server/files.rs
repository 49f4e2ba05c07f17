//! Opens and saves the level, off the game's thread as far as can be.

use serde::Deserialize;
use serde_json::{Value, json};
use venus_ecs::anyhow::Context;

use crate::levels::{Levels, Stamp};
use crate::link::Link;
use crate::refusal::{Answer, Refusal};
use crate::rewrite::Origin;
use crate::session::Source;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Request {
    name: Option<String>,
    template: Option<String>,
    #[serde(default)]
    force: Vec<String>,
}

pub struct Files {
    levels: Levels,
    name: Option<String>,
    origin: Option<Origin>,
    /// When the file was last looked at, and whether it had changed then.
    looked: Option<(Stamp, bool)>,
}

impl Files {
    /// `save` is of the world that editing starts from, unless that is a running game's.
    pub fn new(levels: Levels, save: Option<String>) -> Self {
        let origin = save.map(|save| Origin::new(Vec::new(), save));
        Self { levels, name: None, origin, looked: None }
    }

    pub fn list(&self, link: &Link) -> Answer {
        Ok(
            json!({"levels": self.levels.names()?, "templates": link.ask(|session, _| Ok(session.template_names()))?}),
        )
    }

    pub fn state(&mut self) -> Value {
        let stamp = self.name.as_ref().and_then(|name| self.levels.stamp(name));
        let known = self.looked.filter(|(seen, _)| *seen == stamp);
        let (_, changed) =
            *self.looked.insert(known.unwrap_or_else(|| (stamp, self.has_changed())));
        json!({"name": self.name, "changed_on_disk": changed})
    }

    /// With its file gone, the open level is the only copy.
    fn ensure_on_disk(&self, force: &[String]) -> Answer<()> {
        let is_gone = self.name.as_ref().is_some_and(|name| self.levels.stamp(name).is_none());
        Refusal::unless_forced(
            is_gone,
            "unsaved",
            force,
            "the present level's file has gone from the disk",
        )
    }

    fn has_changed(&self) -> bool {
        let differs = |(name, origin): (&String, &Origin)| {
            self.levels.read(name).ok().flatten().as_ref() != Some(&origin.bytes)
        };
        self.name.as_ref().zip(self.origin.as_ref()).is_some_and(differs)
    }

    pub fn create(&mut self, link: &Link, Request { template, force, .. }: Request) -> Answer<()> {
        self.ensure_on_disk(&force)?;
        let opened = link
            .ask(move |session, engine| session.open(engine, Source::Template(template), &force))?;
        (self.name, self.origin, self.looked) = (None, None, None);
        self.origin = Some(Origin::new(Vec::new(), opened.serialize()?));
        Ok(())
    }

    pub fn open(&mut self, link: &Link, Request { name, force, .. }: Request) -> Answer<()> {
        let name = name.context("give the level's \"name\"")?;
        let bytes = self
            .levels
            .read(&name)?
            .ok_or_else(|| Refusal::new(404, format!("there is no level {name}")))?;
        let text = String::from_utf8(bytes.clone())
            .ok()
            .with_context(|| format!("{name} isn't UTF-8 text: save it as that"))?;
        self.ensure_on_disk(&force)?;
        let source = Source::Text(text);
        let opened = link
            .ask(move |session, engine| session.open(engine, source, &force))
            .map_err(|refusal| Refusal {
                message: format!("can't open {name}: {}", refusal.message),
                ..refusal
            })?;
        // The world is another now, whatever fails below: it mustn't be saved over the last file.
        (self.name, self.origin, self.looked) = (None, None, None);
        self.origin = Some(Origin::new(bytes, opened.serialize()?));
        self.name = Some(name);
        Ok(())
    }

    pub fn save(&mut self, link: &Link, Request { name, force, .. }: Request) -> Answer<()> {
        let name = name.or(self.name.clone()).context("the level has no name yet: give one")?;
        let (exists, is_own) =
            (self.levels.read(&name)?.is_some(), Some(&name) == self.name.as_ref());
        Refusal::unless_forced(
            exists && !is_own,
            "exists",
            &force,
            format!("{name} exists already, and would be replaced"),
        )?;
        let changed = format!(
            "{name} has changed on disk since it was opened, and those changes would be lost"
        );
        Refusal::unless_forced(exists && is_own && self.has_changed(), "changed", &force, changed)?;

        let (snapshot, step) = link.ask(|session, engine| session.snapshot_level(engine))?;
        let save = snapshot.serialize()?;
        let unknown = Origin::new(Vec::new(), String::new());
        let origin = self.origin.as_ref().unwrap_or(&unknown);
        let (bytes, rewrites) = origin.render(&save);
        let warning = format!(
            "{name} was typed by hand, or the game's types or prefabs have changed since: saving rewrites it, and drops any comments"
        );
        Refusal::unless_forced(rewrites && is_own, "rewrite", &force, warning)?;
        self.levels.write(&name, &bytes)?;
        self.origin = Some(Origin::new(bytes, save));
        (self.name, self.looked) = (Some(name), None);
        link.ask(move |session, _| {
            session.mark_saved(step);
            Ok(())
        })
    }
}
