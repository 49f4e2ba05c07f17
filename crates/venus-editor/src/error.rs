//! The error response of the HTTP API.

use std::fmt::Display;

pub struct ApiError {
    pub status: u16,
    pub message: String,
    /// The word that the request must list under `"force"` to proceed anyway.
    pub conflict: Option<&'static str>,
}

pub type ApiResult<T = serde_json::Value> = Result<T, ApiError>;

impl ApiError {
    pub fn new(status: u16, message: impl Display) -> Self {
        Self { status, message: format!("{message:#}"), conflict: None }
    }

    pub fn in_opening(self, name: &str) -> Self {
        Self { message: format!("can't open {name}: {}", self.message), ..self }
    }

    /// Returns a 409 error if there is a conflict, unless `force` lists it.
    pub fn unless_forced(
        has_conflict: bool,
        conflict: &'static str,
        force: &[String],
        message: impl Display,
    ) -> ApiResult<()> {
        if has_conflict && !force.iter().any(|forced| forced == conflict) {
            return Err(Self { conflict: Some(conflict), ..Self::new(409, message) });
        }
        Ok(())
    }
}

impl<E: Into<venus_ecs::anyhow::Error>> From<E> for ApiError {
    fn from(error: E) -> Self {
        Self::new(400, error.into())
    }
}
