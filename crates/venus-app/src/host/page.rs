//! What a browser's page adds to a room: its link, and a memory that outlasts a reload.

use wasm_bindgen::JsValue;
use web_sys::Url;

use crate::host::{self, tab_storage};

const NOTE: &str = "venus-room-key";

fn address() -> Option<Url> {
    Url::new(&web_sys::window()?.location().href().ok()?).ok()
}

/// Returns the folder that the page came from, which a relay may have served.
pub fn own_relay() -> Option<String> {
    Some(Url::new_with_base(".", &address()?.href()).ok()?.href())
}

/// Returns a link to the room, without this player's own flags.
pub fn link(code: &str) -> Option<String> {
    let url = address()?;
    let relay = url.search_params().get("relay");
    url.set_search("");
    url.set_hash("");
    if let Some(relay) = relay {
        url.search_params().set("relay", &relay);
    }
    url.search_params().set("room", code);
    Some(url.href())
}

/// Puts the room's link into the address bar, where a player can copy it and a reload leads back.
pub fn show_room(code: Option<&str>) {
    let Some(mut url) = address() else { return };
    url.set_search(&host::query());
    match code {
        Some(code) => url.search_params().set("room", code),
        None => url.search_params().delete("room"),
    }
    // Without storage, the player's own flags have to stay in the address.
    if let Some(link) = code.and_then(link).and_then(|link| Url::new(&link).ok())
        && tab_storage().is_some_and(|it| it.set_item(&link.search(), &url.search()).is_ok())
    {
        url = link;
    }
    if let Some(history) = web_sys::window().and_then(|window| window.history().ok()) {
        // A sandboxed frame refuses this, and has no address bar.
        let _ = history.replace_state_with_url(&JsValue::NULL, "", Some(&url.href()));
    }
}

pub fn tab_note() -> Option<String> {
    tab_storage()?.get_item(NOTE).ok()?
}

pub fn set_tab_note(text: &str) {
    // The caller also stores it for the whole browser, and reports a failure of that.
    let _ = tab_storage().map(|storage| storage.set_item(NOTE, text));
}
