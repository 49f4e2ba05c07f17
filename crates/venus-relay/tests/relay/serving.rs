//! The served folder, and a relay's life.

use std::fs;

use venus_relay::Relay;

use crate::common::*;

#[test]
fn one_relay_serves_a_game_and_its_rooms_and_nothing_outside_the_folder() {
    let root = tempfile::tempdir().unwrap();
    let site = root.path().join("site");
    fs::create_dir(&site).unwrap();
    fs::write(site.join("index.html"), "the page").unwrap();
    fs::write(site.join("game.wasm"), "w".repeat(1_000_000)).unwrap();
    fs::write(root.path().join("secret"), "the secret").unwrap();
    let relay = bind(|_| {}).serve_folder(&site).spawn().unwrap();
    let url = relay.url();

    let page = get(&url, "/?room=A");
    assert!(page.ends_with("the page") && page.contains("cache-control: no-cache"), "{page}");
    let wasm = get(&url, "/game.wasm");
    assert!(wasm.contains("content-type: application/wasm") && wasm.len() > 1_000_000);
    for path in ["/absent", "/../secret", "/%2e%2e/secret", "/..%2fsecret"] {
        assert!(get(&url, path).starts_with("HTTP/1.1 404"), "{path}");
    }
    member(&url);
}

#[test]
fn a_missing_folder_and_a_taken_port_are_named() {
    let error = bind(|_| {}).serve_folder("no-such-site").spawn().unwrap_err().to_string();
    assert!(error.contains("no-such-site"), "{error}");
    let first = bind(|_| {});
    let error = Relay::bind(first.address()).unwrap_err().to_string();
    assert!(error.contains(&first.address().to_string()), "{error}");
}

#[test]
fn dropping_a_relay_ends_its_connections() {
    let (relay, url) = relay();
    let raw = crate::raw::Raw::member(&url);
    drop(relay);
    raw.expect_close();
}
