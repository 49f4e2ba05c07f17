//! Why a request wasn't carried out.

use std::fmt::Display;

pub struct Refusal {
    pub status: u16,
    pub message: String,
    /// What the request must list under `"force"` to go ahead anyway.
    pub conflict: Option<&'static str>,
}

pub type Answer<T = serde_json::Value> = Result<T, Refusal>;

impl Refusal {
    pub fn new(status: u16, message: impl Display) -> Self {
        Self { status, message: format!("{message:#}"), conflict: None }
    }

    /// Refuses where the conflict `holds`, unless it is among those to `force`.
    pub fn unless_forced(
        holds: bool,
        conflict: &'static str,
        force: &[String],
        message: impl Display,
    ) -> Answer<()> {
        if holds && !force.iter().any(|forced| forced == conflict) {
            return Err(Self { conflict: Some(conflict), ..Self::new(409, message) });
        }
        Ok(())
    }
}

impl<E: Into<venus_ecs::anyhow::Error>> From<E> for Refusal {
    fn from(error: E) -> Self {
        Self::new(400, error.into())
    }
}
