//! What differs in a browser: the URL is the command line, and local storage stands in for files.

use std::io::{Read, Write};

use base64::Engine as _;
use base64::prelude::BASE64_STANDARD;
use flate2::Compression;
use flate2::read::GzDecoder;
use flate2::write::GzEncoder;
use venus_ecs::prelude::*;
use wasm_bindgen::closure::Closure;
use wasm_bindgen::{JsCast, JsValue};
use web_sys::{Element, Storage, UrlSearchParams, Worker, console};
use winit::application::ApplicationHandler;
use winit::event_loop::EventLoop;
use winit::platform::web::{EventLoopExtWebSys, WindowAttributesExtWebSys};
use winit::window::WindowAttributes;

pub const IS_BROWSER: bool = true;

pub const DRIVER_HINT: &str =
    "turn on WebGL 2, or graphics acceleration, in the browser's settings";

pub fn start() {
    std::panic::set_hook(Box::new(|panic| show_failure(&panic.to_string())));
}

pub fn is_interrupted() -> bool {
    false
}

pub fn tab_storage() -> Option<Storage> {
    web_sys::window()?.session_storage().ok()?
}

/// Returns the URL's query. In a room, the URL is the link for friends, and the tab keeps this
/// player's own query under that link's.
pub fn query() -> String {
    let shown = web_sys::window().and_then(|window| window.location().search().ok());
    let shown = shown.unwrap_or_default();
    tab_storage().and_then(|storage| storage.get_item(&shown).ok()?).unwrap_or(shown)
}

/// Sites add parameters of their own to a URL, so those that aren't declared are left out.
pub fn arguments(is_declared: impl Fn(&str) -> bool) -> Vec<String> {
    let mut arguments = Vec::new();
    for pair in query().trim_start_matches('?').split('&') {
        let name = pair.split_once('=').map_or(pair, |(name, _)| name);
        let value = UrlSearchParams::new_with_str(pair).ok().and_then(|one| one.get(name));
        if is_declared(&format!("--{name}")) {
            arguments.push(format!("--{name}"));
            arguments.extend(value.filter(|value| !value.is_empty()));
        }
    }
    arguments
}

pub fn print_line(line: &str) {
    console::info_1(&line.into());
}

pub fn print_warning(line: &str) {
    console::warn_1(&line.into());
}

/// Shows why the game has stopped, in the page's element with the id `status`.
pub fn show_failure(message: &str) {
    console::error_1(&message.into());
    if let Some(status) = element("#status") {
        status.set_text_content(Some(message));
    }
}

fn element(selector: &str) -> Option<Element> {
    web_sys::window()?.document()?.query_selector(selector).ok()?
}

fn storage() -> Result<Storage> {
    let storage = web_sys::window().and_then(|window| window.local_storage().ok()?);
    storage.context("the browser's storage is switched off: allow this site to store data")
}

fn get(key: &str) -> Result<Option<String>> {
    Ok(storage()?.get_item(key).ok().flatten())
}

fn set(key: &str, text: &str) -> Result<()> {
    let stored = storage()?.set_item(key, text).ok();
    stored.context("the browser's storage is full: delete a save, or this site's other data")
}

pub fn save_file(engine: &Engine, key: &str) -> Result<()> {
    set(key, &engine.serialize()?)
}

pub fn load_file(engine: &mut Engine, key: &str) -> Result<()> {
    let text = get(key)?.with_context(|| format!("the browser's storage has no save {key:?}"))?;
    Ok(engine.deserialize(&text)?)
}

/// A game's keys in local storage. Each holds a file, as gzip in Base64.
pub struct Place(String);

impl Place {
    pub fn new(game: &str, folder: Option<String>) -> Self {
        Self(format!("{game}/{}", folder.map_or(String::new(), |folder| format!("{folder}/"))))
    }

    pub fn describe(&self, name: &str) -> String {
        format!("{}{name}", self.0)
    }

    /// Returns at most `limit` bytes of the file, or `None` if there is no such file.
    pub fn read(&self, name: &str, limit: u64) -> Result<Option<Vec<u8>>> {
        let Some(text) = get(&self.describe(name))? else { return Ok(None) };
        let mut bytes = Vec::new();
        let is_valid = BASE64_STANDARD.decode(&text).is_ok_and(|packed| {
            GzDecoder::new(&packed[..]).take(limit).read_to_end(&mut bytes).is_ok()
        });
        // A damaged value is returned as it is, so that the caller reports it and keeps a copy.
        Ok(Some(if is_valid { bytes } else { text.into_bytes() }))
    }

    pub fn write(&self, name: &str, bytes: &[u8]) -> Result<()> {
        let mut encoder = GzEncoder::new(Vec::new(), Compression::default());
        encoder.write_all(bytes)?;
        set(&self.describe(name), &BASE64_STANDARD.encode(encoder.finish()?))
    }

    pub fn remove(&self, name: &str) -> Result<()> {
        let key = self.describe(name);
        storage()?.remove_item(&key).ok().with_context(|| format!("can't delete {key}"))
    }

    pub fn names(&self) -> Result<Vec<String>> {
        let storage = storage()?;
        let keys = (0..).map_while(|index| storage.key(index).ok().flatten());
        Ok(keys.filter_map(|key| Some(key.strip_prefix(&self.0)?.to_owned())).collect())
    }
}

/// The page's style sets the size of its canvas.
pub fn window_attributes(_size: [f32; 2]) -> WindowAttributes {
    let canvas = element("canvas").and_then(|canvas| canvas.dyn_into().ok());
    WindowAttributes::default().with_append(canvas.is_none()).with_canvas(canvas)
}

/// Calls `frame` every few milliseconds, until it returns false or fails. It returns at once.
///
/// The beat comes from a worker, because a hidden tab's own timers fire once a second at most.
pub fn repeat(mut frame: impl FnMut() -> Result<bool> + 'static) -> Result<()> {
    // Each beat waits for an answer, so that none pile up behind a slow frame.
    let script = "data:text/javascript,onmessage=()=>setTimeout(()=>postMessage(0),8)";
    let worker = Worker::new(script).ok().context("this page may not start a worker")?;
    let own = worker.clone();
    let on_beat = Closure::<dyn FnMut()>::new(move || match frame() {
        Ok(true) => drop(own.post_message(&JsValue::NULL)),
        Ok(false) => own.terminate(),
        Err(error) => {
            own.terminate();
            show_failure(&format!("{error:#}"));
        }
    });
    worker.set_onmessage(Some(on_beat.into_js_value().unchecked_ref()));
    worker.post_message(&JsValue::NULL).ok().context("this page may not start a worker")
}

/// Starts the event loop, and returns at once.
pub fn run_event_loop(
    handler: impl ApplicationHandler + 'static,
    runs_while_hidden: bool,
) -> Result<()> {
    let events = EventLoop::new().map_err(|error| anyhow!("{error}"))?;
    let proxy = events.create_proxy();
    let wake = move || Ok(proxy.send_event(()).is_ok());
    if runs_while_hidden && let Err(error) = repeat(wake) {
        print_warning(&format!("the game will stand still while its tab is hidden: {error}"));
    }
    events.spawn_app(handler);
    Ok(())
}
