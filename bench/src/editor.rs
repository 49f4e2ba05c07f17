//! Measures how long each kind of editor request blocks the loop of a game with 100,000 entities.

use std::io::{Read, Write};
use std::net::TcpStream;
use std::time::Duration;

use venus_2d::prelude::*;
use venus_editor::Editor;

use crate::harness::{format_time, timed};

pub fn report(quick: bool) {
    let mut engine = Engine::new();
    engine.spawn_batch(
        (0..100_000)
            .map(|number| Transform::from(ivec2(number % 400, number / 400).as_vec2() * 20.0)),
    );
    let levels = std::env::temp_dir().join(format!("venus-bench-{}", std::process::id()));
    let mut editor = Editor::new(&levels).attach(&mut engine).unwrap();
    let url = editor.url().trim_start_matches("http://").to_owned();
    let (host, token) = url.split_once("/?token=").unwrap();
    println!("\n| an attached editor, at 100k entities | the loop is blocked for |\n|---|--:|");
    for (name, request, body) in [
        ("the state", "GET /api/state", ""),
        ("the end of the list", "GET /api/entities?offset=99900", ""),
        ("the end of the tree", "POST /api/tree", r#"{"offset": 99900}"#),
        ("the timeline", "GET /api/timeline", ""),
        ("a search", "GET /api/entities?search=nobody", ""),
        ("a frame", "GET /api/frame?x=400&y=300&zoom=1&width=800&height=600", ""),
        (
            "an edit",
            "POST /api/edit",
            r#"{"commands": [{"op": "move", "ids": ["7v1"], "by": [1, 0]}]}"#,
        ),
        ("a save", "POST /api/save", r#"{"name": "a.json"}"#),
    ] {
        let text = format!(
            "{request} HTTP/1.1\r\nHost: {host}\r\nAuthorization: Bearer {token}\r\nConnection: close\r\nContent-Length: {}\r\n\r\n{body}",
            body.len()
        );
        let mut times = Vec::from_iter((0..if quick { 1 } else { 9 }).map(|_| {
            // Running a tick invalidates the cached search.
            editor.update(&mut engine, 1);
            std::thread::scope(|scope| {
                let client = scope.spawn(|| {
                    let (mut stream, mut response) =
                        (TcpStream::connect(host).unwrap(), String::new());
                    stream.write_all(text.as_bytes()).unwrap();
                    stream.read_to_string(&mut response).unwrap();
                    assert!(response.starts_with("HTTP/1.1 200"), "{response}");
                });
                let mut longest = Duration::ZERO;
                while !client.is_finished() {
                    std::thread::sleep(Duration::from_millis(1));
                    longest = longest.max(timed(|| _ = editor.update(&mut engine, 0)));
                }
                longest
            })
        }));
        times.sort();
        println!("| {name} | {} |", format_time(times[times.len() / 2]));
    }
    std::fs::remove_dir_all(levels).unwrap();
}
