//! What a browser's page adds to a room: its link, and a memory that outlasts a reload.

use wasm_bindgen::JsValue;
use web_sys::{Storage, Url};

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

/// Puts the room into the address bar, so that a reload leads back to it.
pub fn show_room(code: Option<&str>) {
    let Some(url) = address() else { return };
    match code {
        Some(code) => url.search_params().set("room", code),
        None => url.search_params().delete("room"),
    }
    if let Some(history) = web_sys::window().and_then(|window| window.history().ok()) {
        // A sandboxed frame refuses this, and has no address bar.
        let _ = history.replace_state_with_url(&JsValue::NULL, "", Some(&url.href()));
    }
}

fn tab_storage() -> Option<Storage> {
    web_sys::window()?.session_storage().ok()?
}

pub fn tab_note() -> Option<String> {
    tab_storage()?.get_item(NOTE).ok()?
}

pub fn set_tab_note(text: &str) {
    // The caller also stores it for the whole browser, and reports a failure of that.
    let _ = tab_storage().map(|storage| storage.set_item(NOTE, text));
}
