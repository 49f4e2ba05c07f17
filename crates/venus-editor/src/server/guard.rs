//! Access control. It refuses other machines, other sites in the same browser, and other users.

use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::sync::Arc;

use axum::extract::{Request, State};
use axum::http::{HeaderValue, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use subtle::ConstantTimeEq;
use venus_ecs::prelude::*;

use super::page;
use crate::error::ApiError;

/// Only the editor's own script files may run, whatever a name or a value contains.
const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src data:; \
                      base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

pub struct Guard {
    address: SocketAddr,
    token: String,
}

impl Guard {
    pub fn new(address: SocketAddr) -> Result<Self> {
        let mut bits = [0; 16];
        getrandom::fill(&mut bits)
            .map_err(|error| anyhow!("can't get random numbers for the access token: {error}"))?;
        Ok(Self { address, token: format!("{:032x}", u128::from_le_bytes(bits)) })
    }

    pub fn url(&self) -> String {
        let ip = self.address.ip();
        let ip = if ip.is_unspecified() { Ipv4Addr::LOCALHOST.into() } else { ip };
        format!("http://{}/?token={}", SocketAddr::new(ip, self.address.port()), self.token)
    }

    /// Returns whether `host` is this server. Any name but localhost could belong to another site
    /// that points it at this machine (DNS rebinding).
    fn is_own_host(&self, host: &str) -> bool {
        let port = format!(":{}", self.address.port());
        let Some(name) = host.strip_suffix(&port).or((self.address.port() == 80).then_some(host))
        else {
            return false;
        };
        let is_own = |ip: IpAddr| ip == self.address.ip() || self.address.ip().is_unspecified();
        name == "localhost" || name.trim_matches(['[', ']']).parse().is_ok_and(is_own)
    }

    fn authorize(&self, request: &Request) -> Result<(), ApiError> {
        let header = |name| {
            request
                .headers()
                .get(name)
                .map(|value: &HeaderValue| value.to_str().unwrap_or_default())
        };
        let host = header(header::HOST).filter(|host| self.is_own_host(host));
        let host = host.ok_or_else(|| {
            ApiError::new(403, "that Host isn't the editor's: use the URL that it printed")
        })?;
        if header(header::ORIGIN).is_some_and(|origin| origin.strip_prefix("http://") != Some(host))
        {
            return Err(ApiError::new(403, "requests from other sites are refused"));
        }
        let in_query = || {
            request.uri().query()?.strip_prefix("token=").filter(|_| request.uri().path() == "/")
        };
        let token = header(header::AUTHORIZATION)
            .and_then(|value| value.strip_prefix("Bearer "))
            .or_else(in_query);
        let has_token: bool =
            token.unwrap_or_default().as_bytes().ct_eq(self.token.as_bytes()).into();
        if !has_token && !page::is_public(request.uri().path()) {
            return Err(ApiError::new(
                401,
                "the token is missing or old: use the URL that the editor printed",
            ));
        }
        Ok(())
    }
}

pub async fn check(State(guard): State<Arc<Guard>>, request: Request, next: Next) -> Response {
    let mut response = match guard.authorize(&request) {
        Ok(()) => next.run(request).await,
        Err(error) => error.into_response(),
    };
    for (name, value) in [
        (header::CONTENT_SECURITY_POLICY, POLICY),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (header::REFERRER_POLICY, "same-origin"),
        (header::CACHE_CONTROL, "no-store"),
    ] {
        response.headers_mut().insert(name, HeaderValue::from_static(value));
    }
    response
}
