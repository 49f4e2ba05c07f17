//! What the routes share, and the work that needs more than the session.

use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use venus_2d::prelude::*;
use venus_ecs::crossbeam_channel::{Sender, bounded};

use super::files::{Files, keep_unsaved_work};
use super::image::Images;
use super::lock;
use crate::bridge::Bridge;
use crate::error::{ApiError, ApiResult};
use crate::folder::Kind;
use crate::session;

/// The least time between two writes of the recovery file.
const RECOVERY_PAUSE: Duration = Duration::from_millis(200);

pub struct App {
    pub bridge: Bridge,
    pub images: Images,
    pub files: Mutex<Files>,
    /// The state that browser tabs share besides the level, such as the selection, with its
    /// revision.
    pub view: Mutex<(u64, Value)>,
    assets: Assets,
    /// It is held during each change, so that the level can't be replaced after it was checked.
    changing: Mutex<()>,
    changed: Sender<()>,
}

impl App {
    /// Also starts the thread that writes the recovery file, which ends with the app.
    pub fn start(bridge: Bridge, files: Files, assets: Assets) -> Result<Arc<Self>> {
        let ((changed, changes), images) = (bounded(1), Images::new(assets.clone()));
        let (view, changing) = Default::default();
        let app = Arc::new(Self {
            bridge,
            images,
            files: Mutex::new(files),
            view,
            assets,
            changing,
            changed,
        });
        let weak = Arc::downgrade(&app);
        std::thread::Builder::new().name("venus-editor recovery".into()).spawn(move || {
            while let Some(app) = changes.recv().ok().and_then(|()| weak.upgrade()) {
                let start = Instant::now();
                keep_unsaved_work(&app.files, &app.bridge);
                drop(app);
                // A large level must not keep a core busy.
                std::thread::sleep(start.elapsed().max(RECOVERY_PAUSE));
            }
        })?;
        Ok(app)
    }

    /// Runs a change, unless it is meant for another `level` than the open one.
    pub fn change(&self, level: Option<&str>, work: impl FnOnce() -> ApiResult) -> ApiResult {
        let _changing = lock(&self.changing);
        if level.is_some_and(|level| level != lock(&self.files).level.to_string()) {
            return Err(ApiError::new(
                412,
                "another level has been opened meanwhile, so nothing was changed",
            ));
        }
        let result = work();
        // If the channel is full, the thread will run anyway.
        let _ = self.changed.try_send(());
        result
    }

    pub fn state(&self) -> ApiResult {
        // The level can't be replaced while this is held, so its number and its state agree.
        let mut files = lock(&self.files);
        let mut state = self.bridge.call(|session, engine| Ok(session.state(engine)))?;
        files.describe(&mut state);
        state["view"] = lock(&self.view).0.into();
        Ok(state)
    }

    pub fn set_view(&self, view: Value) -> ApiResult {
        let mut shared = lock(&self.view);
        *shared = (shared.0 + 1, view);
        Ok(json!({"view": shared.0}))
    }

    pub fn schemas(&self) -> ApiResult {
        let types = self.bridge.call(|_, engine| Ok(engine.types()))?;
        Ok(Value::from_iter(
            types.into_iter().map(|info| (info.name.clone(), json!(info.schema()))),
        ))
    }

    pub fn choices(&self) -> ApiResult {
        let mut choices = self.bridge.call(|_, engine| Ok(session::choices(engine)))?;
        let files = self.assets.list("sounds");
        let sounds =
            files.iter().filter_map(|file| file.strip_suffix(".ogg").or(file.strip_suffix(".wav")));
        choices["sounds"] = sounds.collect();
        choices["level_files"] = json!(lock(&self.files).folder.names(Kind::Level)?);
        Ok(choices)
    }
}
