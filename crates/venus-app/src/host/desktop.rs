//! What differs outside a browser: arguments, output, files and the event loop.

use std::io::{ErrorKind, Read, Write};
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::{env, fs, process};

use venus_ecs::prelude::*;
use winit::application::ApplicationHandler;
use winit::event_loop::EventLoop;
use winit::window::WindowAttributes;

pub const IS_BROWSER: bool = false;

pub const DRIVER_HINT: &str = if cfg!(target_os = "linux") {
    "install a Vulkan or OpenGL driver, such as Debian's mesa-vulkan-drivers"
} else {
    "update the graphics card's driver"
};

static IS_INTERRUPTED: AtomicBool = AtomicBool::new(false);

pub fn start() {}

/// Returns whether Ctrl+C or the system has asked the game to end.
pub fn is_interrupted() -> bool {
    IS_INTERRUPTED.load(Ordering::Relaxed)
}

pub fn arguments(_is_declared: impl Fn(&str) -> bool) -> Vec<String> {
    env::args_os().skip(1).map(|word| word.to_string_lossy().into_owned()).collect()
}

pub fn print_line(line: &str) {
    // Ignore a closed pipe, as when the output goes to `head`.
    let _ = writeln!(std::io::stdout(), "{line}");
}

pub fn print_warning(line: &str) {
    let _ = writeln!(std::io::stderr(), "{line}");
}

/// The caller of `App::run` prints the error here.
pub fn show_failure(_: &str) {}

pub fn save_file(engine: &Engine, path: &str) -> Result<()> {
    Ok(engine.save(path)?)
}

pub fn load_file(engine: &mut Engine, path: &str) -> Result<()> {
    Ok(engine.load(path)?)
}

/// A game's folder of small files.
pub struct Place(Option<PathBuf>);

impl Place {
    pub fn new(game: &str, folder: Option<String>) -> Self {
        Self(folder.map(PathBuf::from).or_else(|| Some(dirs::data_dir()?.join(game))))
    }

    fn folder(&self) -> Result<&PathBuf> {
        self.0.as_ref().context("this user has no data folder: name one with --data")
    }

    pub fn describe(&self, name: &str) -> String {
        self.0.clone().unwrap_or_default().join(name).display().to_string()
    }

    /// Returns at most `limit` bytes of the file, or `None` if there is no such file.
    pub fn read(&self, name: &str, limit: u64) -> Result<Option<Vec<u8>>> {
        let mut bytes = Vec::new();
        let file = fs::File::open(self.folder()?.join(name));
        match file.and_then(|file| file.take(limit).read_to_end(&mut bytes)) {
            Ok(_) => Ok(Some(bytes)),
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
            Err(error) => Err(error).context(format!("can't read {}", self.describe(name))),
        }
    }

    pub fn write(&self, name: &str, bytes: &[u8]) -> Result<()> {
        let folder = self.folder()?;
        fs::create_dir_all(folder).with_context(|| format!("can't create {}", folder.display()))?;
        Ok(venus_ecs::write_atomically(folder.join(name), bytes)?)
    }

    pub fn remove(&self, name: &str) -> Result<()> {
        match fs::remove_file(self.folder()?.join(name)) {
            Err(error) if error.kind() != ErrorKind::NotFound => {
                Err(error).context(format!("can't delete {}", self.describe(name)))
            }
            _ => Ok(()),
        }
    }

    pub fn names(&self) -> Result<Vec<String>> {
        let folder = self.folder()?;
        let entries = match fs::read_dir(folder) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Vec::new()),
            entries => entries.with_context(|| format!("can't list {}", folder.display()))?,
        };
        entries.map(|entry| Ok(entry?.file_name().to_string_lossy().into_owned())).collect()
    }
}

pub fn window_attributes(size: [f32; 2]) -> WindowAttributes {
    WindowAttributes::default().with_inner_size(winit::dpi::LogicalSize::<f32>::from(size))
}

/// Calls `frame` every few milliseconds, until it returns false or fails.
pub fn repeat(mut frame: impl FnMut() -> Result<bool> + 'static) -> Result<()> {
    while frame()? {
        std::thread::sleep(std::time::Duration::from_millis(4));
    }
    Ok(())
}

/// Runs the event loop until it exits. Its timers work while the window is hidden.
pub fn run_event_loop(
    mut handler: impl ApplicationHandler + 'static,
    _runs_while_hidden: bool,
) -> Result<()> {
    #[cfg(target_os = "linux")]
    {
        let is_set = |name| env::var_os(name).is_some_and(|value| !value.is_empty());
        let uses_x11 = !is_set("WAYLAND_DISPLAY") && !is_set("WAYLAND_SOCKET");
        ensure!(
            !uses_x11 || is_set("DISPLAY"),
            "there is no display to open a window on: neither DISPLAY nor WAYLAND_DISPLAY is set"
        );
        // winit would panic without these.
        ensure!(
            xkbcommon_dl::xkbcommon_option().is_some()
                && (!uses_x11 || xkbcommon_dl::x11::xkbcommon_x11_option().is_some()),
            "there is no display library for the keyboard: install libxkbcommon-x11-0"
        );
    }
    let events = EventLoop::new().map_err(|error| {
        // The message begins with a path in winit's source.
        let text = error.to_string();
        let reason = text.split_once(".rs:").and_then(|(_, rest)| rest.split_once(": "));
        anyhow!("there is no display to open a window on: {}", reason.map_or(&*text, |pair| pair.1))
    })?;
    // A second request ends a game that hangs. This fails if the game has a handler of its own.
    let _ = ctrlc::set_handler(|| {
        if IS_INTERRUPTED.swap(true, Ordering::Relaxed) {
            process::exit(130);
        }
    });
    Ok(events.run_app(&mut handler)?)
}
