//! Refuses the editor's flags, in a build that has no editor.

use venus_2d::prelude::*;

use crate::flags::Flags;

const HINT: &str = "needs a desktop build with the editor: add `--features editor`";

#[derive(Default)]
pub struct EditorSetup(());

pub enum Attached {}

pub fn note_prefab_file(_: &mut Engine, _: &Assets, _: &str) {}

pub fn check(flags: &Flags) -> Result<()> {
    match flags.first_of(&["--edit", "--attach", "--port"]) {
        Some(flag) => bail!("{flag} {HINT}"),
        None => Ok(()),
    }
}

impl EditorSetup {
    pub fn run(self, _: Engine, _: &Flags, _: &Assets, _: f32) -> Result<()> {
        bail!("--edit {HINT}")
    }

    pub fn attach(self, _: &mut Engine, _: &Flags, _: &Assets, _: f32) -> Result<Attached> {
        bail!("--attach {HINT}")
    }
}

impl Attached {
    pub fn update(&mut self, _: &mut Engine, _: u32) -> u32 {
        match *self {}
    }

    pub fn report_failure(&mut self, _: String) {
        match *self {}
    }
}
