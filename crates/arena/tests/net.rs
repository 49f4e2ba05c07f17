//! Real processes, over loopback.
#![cfg(feature = "net")]

use std::net::UdpSocket;
use std::process::{Command, Stdio};
use std::sync::{Mutex, PoisonError};

/// Games take turns. Otherwise one could be given a port that another has just freed for its
/// processes, or hold that port open in a child that has been forked but hasn't started yet.
static TURN: Mutex<()> = Mutex::new(());

/// Runs a process for each line of flags, in which `@0` to `@2` are free addresses.
fn play<const N: usize>(sides: [&str; N]) -> [(bool, String); N] {
    let _turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
    let sockets = [(); 3].map(|()| UdpSocket::bind("127.0.0.1:0").unwrap());
    let addresses = sockets.map(|socket| socket.local_addr().unwrap().to_string());
    let children = sides.map(|flags| {
        let word = |word: &str| {
            word.strip_prefix('@')
                .map_or(word.to_owned(), |at| addresses[at.parse::<usize>().unwrap()].clone())
        };
        let mut command = Command::new(env!("CARGO_BIN_EXE_arena"));
        command.args(["--headless", "--bot", "--ticks", "300"]).args(flags.split(' ').map(word));
        command
            .current_dir(env!("CARGO_TARGET_TMPDIR"))
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap()
    });
    children.map(|child| {
        let output = child.wait_with_output().unwrap();
        (
            output.status.success(),
            String::from_utf8([output.stdout, output.stderr].concat()).unwrap(),
        )
    })
}

#[test]
fn two_players_and_a_spectator_end_with_one_checksum() {
    let sides = play([
        "--bind @0 --peer @1 --player 0 --spectator @2",
        "--bind @1 --peer @0 --player 1",
        "--bind @2 --peer @0 --watch 2",
    ]);
    let endings = sides.each_ref().map(|(succeeded, said)| {
        assert!(succeeded, "{sides:?}");
        &said[said.find("tick 300, ").unwrap()..]
    });
    assert!(endings[0].contains("\nchecksum ") && !endings[0].contains("score 0\n"), "{sides:?}");
    assert_eq!(endings, [endings[0]; 3]);
}

#[test]
fn sides_that_start_in_different_levels_are_both_told() {
    for (succeeded, said) in play([
        "--bind @0 --peer @1 --player 0",
        "--bind @1 --peer @0 --player 1 --level arena/crypt.tmx",
    ]) {
        assert!(!succeeded && said.contains("starts from a different world"), "{said}");
    }
}
