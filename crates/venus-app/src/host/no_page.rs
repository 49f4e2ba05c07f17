//! Outside a browser, a room has no page.

pub fn own_relay() -> Option<String> {
    None
}

pub fn link(_code: &str) -> Option<String> {
    None
}

pub fn show_room(_code: Option<&str>) {}

pub fn tab_note() -> Option<String> {
    None
}

pub fn set_tab_note(_text: &str) {}
