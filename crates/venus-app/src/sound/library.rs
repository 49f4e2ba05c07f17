//! Finds sounds by name, decodes each once, and again when its file changes.

use std::collections::HashMap;
use std::io::Cursor;
use std::sync::mpsc::{self, Receiver};

use kira::sound::static_sound::StaticSoundData;
use venus_2d::prelude::*;

use crate::host::IS_BROWSER;

const EXTENSIONS: [&str; 2] = [".ogg", ".wav"];

/// Decoding a larger file would hold up a frame, so a thread does it. A browser has no threads.
const MAX_BYTES_AT_ONCE: usize = 256 << 10;

struct Entry {
    /// Watches this sound's file.
    assets: Assets,
    data: Option<StaticSoundData>,
    pending: Option<Receiver<Result<StaticSoundData>>>,
}

pub enum Lookup<'a> {
    Ready(&'a StaticSoundData),
    Decoding,
    Missing,
}

pub struct Library {
    assets: Assets,
    entries: HashMap<String, Entry>,
    pub warnings: Vec<String>,
}

impl Library {
    pub fn new(assets: &Assets) -> Self {
        Self { assets: assets.clone(), entries: HashMap::new(), warnings: Vec::new() }
    }

    pub fn get(&mut self, name: &str) -> Lookup<'_> {
        let entry = self.entries.entry(name.to_owned()).or_insert_with(|| {
            let assets = self.assets.watched();
            Entry { pending: Some(start_decoding(&assets, name)), assets, data: None }
        });
        if let Some(pending) = &entry.pending {
            match pending.try_recv() {
                Ok(Ok(data)) => entry.data = Some(data),
                Ok(Err(error)) => self.warnings.push(format!("can't play {name:?}: {error:#}")),
                Err(mpsc::TryRecvError::Empty) if entry.data.is_none() => return Lookup::Decoding,
                Err(mpsc::TryRecvError::Empty) => {}
                Err(mpsc::TryRecvError::Disconnected) => entry.pending = None,
            }
        }
        entry.data.as_ref().map_or(Lookup::Missing, Lookup::Ready)
    }

    /// Starts to decode the files that have changed. Until that succeeds, the old sounds stay.
    pub fn reload_changed(&mut self) {
        let mut changed = Vec::new();
        for (name, entry) in self.entries.iter_mut().filter(|(_, entry)| entry.assets.has_changed())
        {
            entry.pending = Some(start_decoding(&entry.assets, name));
            changed.push(name.clone());
        }
        // A broken file is reported now, and not when it is next played.
        for name in changed {
            self.get(&name);
        }
    }
}

fn start_decoding(assets: &Assets, name: &str) -> Receiver<Result<StaticSoundData>> {
    let (sender, receiver) = mpsc::channel();
    let file = read(assets, name);
    let is_large = file.as_ref().is_ok_and(|(_, bytes)| bytes.len() > MAX_BYTES_AT_ONCE);
    // Nobody may be waiting for it any longer.
    let work = move || drop(sender.send(file.and_then(|(path, bytes)| decode(&path, bytes))));
    if is_large && !IS_BROWSER {
        std::thread::spawn(work);
    } else {
        work();
    }
    receiver
}

fn read(assets: &Assets, name: &str) -> Result<(String, Vec<u8>)> {
    if EXTENSIONS.iter().any(|extension| name.to_ascii_lowercase().ends_with(extension)) {
        return Ok((name.to_owned(), assets.read(name)?.into_owned()));
    }
    let paths = EXTENSIONS.map(|extension| format!("sounds/{name}{extension}"));
    let found = paths.iter().find_map(|path| Some((path.clone(), assets.read(path).ok()?.into())));
    found.with_context(|| format!("the assets have neither {}", paths.join(" nor ")))
}

fn decode(path: &str, bytes: Vec<u8>) -> Result<StaticSoundData> {
    let data = StaticSoundData::from_cursor(Cursor::new(bytes)).map_err(|error| {
        anyhow!("{path} isn't a mono or stereo PCM WAV or Ogg Vorbis file: {error}")
    })?;
    ensure!(data.num_frames() > 0 && data.sample_rate > 0, "{path} has no samples");
    Ok(data)
}
