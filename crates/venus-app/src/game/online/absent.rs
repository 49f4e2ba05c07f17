//! Stands in for online play, in a build that has none.

use venus_2d::prelude::*;

use super::Game;

pub const FLAGS: &[(&str, &str)] = &[];

#[derive(Default)]
pub struct OnlineState;

impl Game {
    pub(crate) fn is_in_room(&self) -> bool {
        let OnlineState = self.online;
        false
    }

    pub(crate) fn can_play_online(&self) -> bool {
        false
    }

    pub(crate) fn apply_online_flags(&mut self) -> Result<()> {
        Ok(())
    }

    pub(crate) fn update_room(&mut self) -> Result<()> {
        Ok(())
    }

    pub(crate) fn run_online_ticks(&mut self) -> Result<f32> {
        Ok(0.0)
    }

    pub(crate) fn online_status(&self) -> Vec<String> {
        Vec::new()
    }
}
