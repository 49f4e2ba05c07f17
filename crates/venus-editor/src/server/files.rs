//! Opens and saves levels. As much of the work as possible is done off the game's thread.

use serde::Deserialize;
use serde_json::{Value, json};
use venus_ecs::anyhow::Context;

use crate::bridge::Bridge;
use crate::error::{ApiError, ApiResult};
use crate::levels::{FileStamp, Levels};
use crate::rewrite::Baseline;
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
    baseline: Option<Baseline>,
    /// The file's stamp at the last check, and whether its contents had changed then.
    last_check: Option<(FileStamp, bool)>,
}

impl Files {
    /// `save` is a save of the initial world, or `None` if the editor is attached to a running
    /// game.
    pub fn new(levels: Levels, save: Option<String>) -> Self {
        let baseline = save.map(|save| Baseline::new(Vec::new(), save));
        Self { levels, name: None, baseline, last_check: None }
    }

    pub fn list(&self, bridge: &Bridge) -> ApiResult {
        Ok(
            json!({"levels": self.levels.names()?, "templates": bridge.call(|session, _| Ok(session.template_names()))?}),
        )
    }

    pub fn state(&mut self) -> Value {
        let stamp = self.name.as_ref().and_then(|name| self.levels.stamp(name));
        let cached = self.last_check.filter(|(seen, _)| *seen == stamp);
        let (_, changed) =
            *self.last_check.insert(cached.unwrap_or_else(|| (stamp, self.has_changed())));
        json!({"name": self.name, "changed_on_disk": changed})
    }

    /// Reports a conflict if the open level's file was deleted, because the editor then has the
    /// only copy.
    fn ensure_on_disk(&self, force: &[String]) -> ApiResult<()> {
        let is_gone = self.name.as_ref().is_some_and(|name| self.levels.stamp(name).is_none());
        ApiError::unless_forced(
            is_gone,
            "unsaved",
            force,
            "the current level's file is no longer on the disk",
        )
    }

    fn has_changed(&self) -> bool {
        let (Some(name), Some(baseline)) = (&self.name, &self.baseline) else { return false };
        self.levels.read(name).ok().flatten().as_ref() != Some(&baseline.bytes)
    }

    fn forget_file(&mut self) {
        self.name = None;
        self.baseline = None;
        self.last_check = None;
    }

    pub fn create(
        &mut self,
        bridge: &Bridge,
        Request { template, force, .. }: Request,
    ) -> ApiResult<()> {
        self.ensure_on_disk(&force)?;
        let opened = bridge.call(move |session, engine| {
            session.open(engine, Source::Template(template), &force)
        })?;
        self.forget_file();
        self.baseline = Some(Baseline::new(Vec::new(), opened.serialize()?));
        Ok(())
    }

    pub fn open(&mut self, bridge: &Bridge, Request { name, force, .. }: Request) -> ApiResult<()> {
        let name =
            name.context("the request has no \"name\": give the name of the level to open")?;
        let bytes = self
            .levels
            .read(&name)?
            .ok_or_else(|| ApiError::new(404, format!("there is no level {name}")))?;
        let text = String::from_utf8(bytes.clone())
            .ok()
            .with_context(|| format!("{name} isn't UTF-8 text: save it with the UTF-8 encoding"))?;
        self.ensure_on_disk(&force)?;
        let source = Source::Text(text);
        let opened = bridge
            .call(move |session, engine| session.open(engine, source, &force))
            .map_err(|error| ApiError {
                message: format!("can't open {name}: {}", error.message),
                ..error
            })?;
        // The world has been replaced. Even if the next line fails, it must not be saved over the
        // previous file.
        self.forget_file();
        self.baseline = Some(Baseline::new(bytes, opened.serialize()?));
        self.name = Some(name);
        Ok(())
    }

    pub fn save(&mut self, bridge: &Bridge, Request { name, force, .. }: Request) -> ApiResult<()> {
        let name = name.or(self.name.clone()).context("the level has no name yet: give one")?;
        let (exists, is_current_file) =
            (self.levels.read(&name)?.is_some(), Some(&name) == self.name.as_ref());
        ApiError::unless_forced(
            exists && !is_current_file,
            "exists",
            &force,
            format!("{name} already exists, and would be replaced"),
        )?;
        let changed = format!(
            "{name} has changed on disk since it was opened, and those changes would be lost"
        );
        ApiError::unless_forced(
            exists && is_current_file && self.has_changed(),
            "changed",
            &force,
            changed,
        )?;

        let (snapshot, step) = bridge.call(|session, engine| session.snapshot_level(engine))?;
        let save = snapshot.serialize()?;
        let unknown = Baseline::new(Vec::new(), String::new());
        let baseline = self.baseline.as_ref().unwrap_or(&unknown);
        let (bytes, rewrites) = baseline.render(&save);
        let warning = format!(
            "{name} was written by hand, or the game's types or prefabs have changed since it was saved: saving rewrites it, and drops any comments"
        );
        ApiError::unless_forced(rewrites && is_current_file, "rewrite", &force, warning)?;
        self.levels.write(&name, &bytes)?;
        self.baseline = Some(Baseline::new(bytes, save));
        self.name = Some(name);
        self.last_check = None;
        bridge.call(move |session, _| {
            session.mark_saved(step);
            Ok(())
        })
    }
}
