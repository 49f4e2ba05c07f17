//! Opens and saves levels. As much of the work as possible is done off the game's thread.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex};

use serde::Deserialize;
use serde_json::{Value, json};
use venus_ecs::prelude::*;

use super::lock;
use super::recovery::{self, Recovery};
use super::settings::{Settings, SettingsChange};
use crate::bridge::Bridge;
use crate::error::{ApiError, ApiResult};
use crate::folder::{FileStamp, Folder, Kind};
use crate::level::{Baseline, Order, Rendered, missing};
use crate::session::{Source, Unsaved};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Request {
    name: Option<String>,
    template: Option<String>,
    #[serde(default)]
    force: Vec<String>,
}

/// The open level's file, as it was last read or written.
struct OpenFile {
    name: String,
    /// This is `None` if the file is known to have changed since.
    text: Option<String>,
    order: Order,
    /// Whether it was written from a game that had been played, so that no designed level is left to protect.
    is_played: bool,
}

pub struct Files {
    pub folder: Folder,
    file: Option<OpenFile>,
    baseline: Arc<Baseline>,
    /// The file's stamp at the last check, and whether its contents had changed then.
    last_check: Option<(FileStamp, bool)>,
    /// How many times the level has been replaced.
    pub level: u64,
    /// How many times it has been replaced or saved.
    generation: u64,
    settings: Settings,
    recovery: Recovery,
}

impl Files {
    pub fn new(folder: Folder, baseline: Baseline) -> Self {
        let (settings, recovery) = (Settings::load(&folder, None), Recovery::default());
        Self {
            folder,
            file: None,
            baseline: Arc::new(baseline),
            last_check: None,
            level: 0,
            generation: 0,
            settings,
            recovery,
        }
    }

    fn name(&self) -> Option<&str> {
        self.file.as_ref().map(|file| file.name.as_str())
    }

    pub fn list(&self, bridge: &Bridge) -> ApiResult {
        Ok(json!({
            "levels": self.folder.names(Kind::Level)?,
            "templates": bridge.call(|session, _| Ok(session.template_names()))?,
            "recordings": self.folder.names(Kind::Recording)?,
            "recovered": self.recovery.others(&self.folder)?,
        }))
    }

    /// Adds what is known of the files to the session's state.
    pub fn describe(&mut self, state: &mut Value) {
        let stamp = self.name().and_then(|name| self.folder.stamp(Kind::Level, name));
        let cached = self.last_check.filter(|(seen, _)| *seen == stamp);
        let (_, changed) =
            *self.last_check.insert(cached.unwrap_or_else(|| (stamp, self.has_changed())));
        state["file"] = json!({"name": self.name(), "changed_on_disk": changed});
        state["level"] = self.level.into();
        state["settings"] = json!(self.settings);
        state["recovery_error"] = json!(self.recovery.error);
    }

    pub fn change_settings(&mut self, change: SettingsChange) -> Result<()> {
        let level = self.file.as_ref().map(|file| (file.name.as_str(), &file.order));
        self.settings.change(&self.folder, level, change)
    }

    fn has_changed(&self) -> bool {
        self.file.as_ref().is_some_and(|OpenFile { name, text, .. }| {
            text.is_none() || self.folder.text(Kind::Level, name).ok().flatten() != *text
        })
    }

    /// Replaces the level. `text` is what it is read from, and `file` is where it is saved.
    fn replace(
        &mut self,
        bridge: &Bridge,
        source: impl FnOnce(String) -> Source,
        text: String,
        file: Option<OpenFile>,
        force: Vec<String>,
    ) -> ApiResult<()> {
        // If the open level's file was deleted, the editor has the only copy.
        let is_gone =
            self.name().is_some_and(|name| self.folder.stamp(Kind::Level, name).is_none());
        ApiError::unless_forced(
            is_gone,
            "unsaved",
            &force,
            "the current level's file is no longer on the disk",
        )?;
        let defined = bridge
            .call(|_, engine| Ok(Vec::from_iter(engine.prefab_names().map(str::to_owned))))?;
        let missing: BTreeSet<_> = missing::prefabs(&text, &defined);
        let source = source(missing::mark(&text, &missing).into_owned());
        let opened = bridge.call(move |session, engine| session.open(engine, source, &force))?;
        // The world has been replaced. Even if the next steps fail, it must not be saved over the previous file.
        (self.file, self.baseline, self.last_check) = Default::default();
        self.level += 1;
        self.generation += 1;
        self.recovery.discard(&self.folder);
        self.baseline = Arc::new(Baseline::new(text, opened.serialize()?, missing)?);
        let pins = self.baseline.pins().clone();
        bridge.call(|session, engine| {
            session.finish_opening(engine, pins);
            Ok(())
        })?;
        self.file = file.map(|file| OpenFile { order: self.baseline.order().clone(), ..file });
        self.settings = Settings::load(
            &self.folder,
            self.file.as_ref().map(|file| (file.name.as_str(), &file.order)),
        );
        Ok(())
    }

    pub fn create(
        &mut self,
        bridge: &Bridge,
        Request { template, force, .. }: Request,
    ) -> ApiResult<()> {
        self.replace(bridge, |_| Source::Template(template), String::new(), None, force)
    }

    fn read(&self, kind: Kind, name: Option<String>) -> ApiResult<(String, String)> {
        let name =
            name.context("the request has no \"name\": give the name of the level to open")?;
        let text = self
            .folder
            .text(kind, &name)?
            .ok_or_else(|| ApiError::new(404, format!("there is no level {name}")))?;
        Ok((name, text))
    }

    pub fn open(&mut self, bridge: &Bridge, Request { name, force, .. }: Request) -> ApiResult<()> {
        let (name, text) = self.read(Kind::Level, name)?;
        let file = OpenFile {
            name: name.clone(),
            text: Some(text.clone()),
            order: Order::new(),
            is_played: false,
        };
        self.replace(bridge, Source::File, text, Some(file), force)
            .map_err(|error| error.in_opening(&name))
    }

    /// Opens a recovery file as the unsaved level that it was.
    pub fn recover(
        &mut self,
        bridge: &Bridge,
        Request { name, force, .. }: Request,
    ) -> ApiResult<()> {
        let (name, text) = self.read(Kind::Recovery, name)?;
        let file = recovery::level_name(&name).map(|level| {
            let [own, written] = [(Kind::Level, level), (Kind::Recovery, &name)]
                .map(|(kind, name)| self.folder.stamp(kind, name).and_then(|(_, time)| time));
            let text =
                self.folder.text(Kind::Level, level).ok().flatten().filter(|_| own <= written);
            OpenFile { name: level.to_owned(), text, order: Order::new(), is_played: false }
        });
        self.replace(bridge, Source::Recovered, text, file, force)
            .map_err(|error| error.in_opening(&name))?;
        self.recovery.adopt(name);
        Ok(())
    }

    pub fn save(&mut self, bridge: &Bridge, Request { name, force, .. }: Request) -> ApiResult<()> {
        let name = name
            .or(self.name().map(str::to_owned))
            .context("the level has no name yet: give one")?;
        let (exists, is_open) =
            (self.folder.find(Kind::Level, &name)?.1.is_some(), Some(&*name) == self.name());
        ApiError::unless_forced(
            exists && !is_open,
            "exists",
            &force,
            format!("{name} already exists, and would be replaced"),
        )?;
        let changed = format!(
            "{name} has changed on disk since it was opened, and those changes would be lost"
        );
        ApiError::unless_forced(
            exists && is_open && self.has_changed(),
            "changed",
            &force,
            changed,
        )?;

        let is_level = exists && is_open && self.file.as_ref().is_some_and(|file| !file.is_played);
        let (replaced, forced) = (is_level.then(|| name.clone()), force.clone());
        let (snapshot, step, is_played) = bridge.call(move |session, engine| {
            session.snapshot_level(engine, replaced.as_deref(), &forced)
        })?;
        let Rendered { text, order, new_baseline } = self.baseline.render(snapshot)?;
        let warning = format!(
            "{name} can't be changed in place, as when it uses an old name or version of an edited type: saving writes it anew, and drops any comments"
        );
        ApiError::unless_forced(
            new_baseline.is_some() && self.baseline.has_text() && is_open,
            "rewrite",
            &force,
            warning,
        )?;
        self.folder.write(Kind::Level, &name, &text)?;
        if let Some(baseline) = new_baseline {
            self.baseline = Arc::new(baseline);
        }
        (self.file, self.last_check) =
            (Some(OpenFile { name, text: Some(text), order, is_played }), None);
        self.generation += 1;
        self.recovery.discard(&self.folder);
        self.change_settings(SettingsChange::default())?;
        bridge.call(move |session, _| {
            session.mark_saved(step);
            Ok(())
        })
    }
}

/// Brings the recovery file up to date. The files aren't locked while the level is turned into text.
pub fn keep_unsaved_work(shared: &Mutex<Files>, bridge: &Bridge) {
    let mut files = lock(shared);
    let known = files.recovery.serial;
    let (snapshot, serial) =
        match bridge.call(move |session, engine| Ok(session.unsaved_level(engine, known))) {
            Ok(Unsaved::Level(snapshot, serial)) => (snapshot, serial),
            Ok(Unsaved::Nothing) => {
                let Files { recovery, folder, .. } = &mut *files;
                return recovery.discard(folder);
            }
            Ok(Unsaved::Same) | Err(_) => return,
        };
    let (baseline, generation) = (files.baseline.clone(), files.generation);
    drop(files);
    let rendered = baseline.render(*snapshot);
    let Files { recovery, folder, file, generation: now, .. } = &mut *lock(shared);
    if *now == generation {
        let name = file.as_ref().map(|file| file.name.as_str());
        let written =
            rendered.and_then(|rendered| recovery.write(folder, name, &rendered.text, serial));
        recovery.error = written.err().map(|error| format!("{error:#}"));
    }
}
