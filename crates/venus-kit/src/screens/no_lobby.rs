//! Stands in for the lobby, in a build without online play.

use std::convert::Infallible;

use venus_app::prelude::*;

use super::running::Running;

pub type Setup = Option<Infallible>;

pub struct Lobby;

impl Lobby {
    pub fn new(_: Setup, _: &mut Game, _is_shown: bool) -> Result<Self> {
        Ok(Self)
    }

    pub fn is_offered(&self) -> bool {
        false
    }

    pub fn is_in_room(_: &Game) -> bool {
        false
    }

    pub fn add_local_players(&self, _: &mut Game) -> Result<()> {
        Ok(())
    }

    pub fn leave(&mut self, _: &mut Game) {}

    pub fn has_ended(&mut self, _: &mut Game) -> Result<bool> {
        Ok(false)
    }
}

impl Running {
    pub(super) fn follow_room(&mut self, _: &mut Game) -> Result<()> {
        Ok(())
    }

    pub(super) fn online(&mut self, _: &mut Game) -> Result<()> {
        Ok(())
    }

    pub(super) fn lobby(&mut self, _: &mut Game) -> Result<()> {
        Ok(())
    }
}
