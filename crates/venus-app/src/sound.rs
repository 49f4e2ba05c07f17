//! Plays what the game says about sound, through kira.

mod library;
mod mixer;
#[cfg(test)]
mod tests;

pub use library::Library;
use venus_2d::prelude::*;

/// Without the feature, kira's default back end is one that plays nothing.
pub type Speakers = mixer::Mixer<kira::DefaultBackend>;

/// Opens the default sound device.
pub fn open(assets: &Assets) -> Result<Speakers> {
    Ok(Speakers::new(open_device()?, assets))
}

#[cfg(any(feature = "sound", not(target_os = "linux")))]
fn open_device() -> Result<kira::AudioManager> {
    // ALSA would print a dozen lines of its own if there is no device.
    #[cfg(target_os = "linux")]
    let _ = alsa::Output::local_error_handler();
    let manager = kira::AudioManager::new(kira::AudioManagerSettings::default());
    manager.map_err(|error| anyhow!("no sound device could be opened: {error}"))
}

#[cfg(not(any(feature = "sound", not(target_os = "linux"))))]
fn open_device() -> Result<kira::AudioManager> {
    bail!("on Linux, install libasound2-dev, and build with the feature `sound`")
}
