//! Plays what the game says about sound, through kira.

mod library;
mod mixer;
#[cfg(test)]
mod tests;

use kira::{AudioManager, AudioManagerSettings, DefaultBackend};
use venus_2d::prelude::*;

/// Without the feature, kira's default back end is one that plays nothing.
const HAS_BACK_END: bool = cfg!(any(feature = "sound", not(target_os = "linux")));

pub type Speakers = mixer::Mixer<DefaultBackend>;

/// Opens the default sound device.
pub fn open(assets: &Assets) -> Result<Speakers> {
    if !HAS_BACK_END {
        bail!("on Linux it needs venus-app's feature `sound`, and libasound2-dev to build that");
    }
    // ALSA would print a dozen lines of its own if there is no device.
    #[cfg(all(feature = "sound", target_os = "linux"))]
    let _ = alsa::Output::local_error_handler();
    let manager = AudioManager::new(AudioManagerSettings::default())
        .map_err(|error| anyhow!("no sound device could be opened: {error:?}"))?;
    Ok(Speakers::new(manager, assets))
}
