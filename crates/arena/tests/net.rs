//! Real processes, over loopback.
#![cfg(feature = "net")]

use std::io::{BufRead, BufReader, Read};
use std::net::UdpSocket;
use std::process::{Child, Command, Stdio};
use std::sync::{Mutex, PoisonError};

use venus_relay::{Relay, RunningRelay};

/// Games take turns. Otherwise one could be given a port that another has just freed for its
/// processes, or hold that port open in a child that has been forked but hasn't started yet.
static TURN: Mutex<()> = Mutex::new(());

struct Arena {
    child: Child,
    said: String,
}

impl Arena {
    fn start(flags: &str) -> Self {
        let mut command = Command::new(env!("CARGO_BIN_EXE_arena"));
        command.args(["--headless", "--bot"]).args(flags.split(' '));
        command.current_dir(env!("CARGO_TARGET_TMPDIR")).stdout(Stdio::piped());
        Self { child: command.stderr(Stdio::piped()).spawn().unwrap(), said: String::new() }
    }

    #[track_caller]
    fn wait_for(&mut self, text: &str) {
        let mut output = BufReader::with_capacity(1, self.child.stdout.as_mut().unwrap());
        while !self.said.contains(text) {
            assert!(output.read_line(&mut self.said).unwrap() > 0, "no {text:?} in {}", self.said);
        }
    }

    /// Returns whether it succeeded, and all that it printed.
    fn end(mut self) -> (bool, String) {
        self.child.stdout.take().unwrap().read_to_string(&mut self.said).unwrap();
        self.child.stderr.take().unwrap().read_to_string(&mut self.said).unwrap();
        (self.child.wait().unwrap().success(), std::mem::take(&mut self.said))
    }
}

impl Drop for Arena {
    fn drop(&mut self) {
        let _ = (self.child.kill(), self.child.wait());
    }
}

/// Starts a process for each line of flags, in which `@0` to `@2` are free addresses.
fn start<const N: usize>(sides: [&str; N]) -> [Arena; N] {
    let sockets = [(); 3].map(|()| UdpSocket::bind("127.0.0.1:0").unwrap());
    let addresses = sockets.map(|socket| socket.local_addr().unwrap().to_string());
    sides.map(|flags| {
        let fill =
            |flags: String, (at, address): (_, &String)| flags.replace(&format!("@{at}"), address);
        Arena::start(&addresses.iter().enumerate().fold(format!("--ticks 300 {flags}"), fill))
    })
}

fn turn() -> impl Sized {
    TURN.lock().unwrap_or_else(PoisonError::into_inner)
}

fn play<const N: usize>(sides: [&str; N]) -> [(bool, String); N] {
    let _turn = turn();
    start(sides).map(Arena::end)
}

#[track_caller]
fn assert_one_ending<const N: usize>(sides: &[(bool, String); N], ticks: u64) {
    let endings = sides.each_ref().map(|(succeeded, said)| {
        assert!(succeeded, "{sides:?}");
        &said[said.find(&format!("tick {ticks}, ")).unwrap()..]
    });
    assert!(endings[0].contains("\nchecksum ") && !endings[0].contains("score 0\n"), "{sides:?}");
    assert_eq!(endings, [endings[0]; N]);
}

fn relay() -> RunningRelay {
    Relay::bind("127.0.0.1:0".parse().unwrap()).unwrap().spawn().unwrap()
}

#[test]
fn two_players_and_a_spectator_end_with_one_checksum() {
    let sides = play([
        "--bind @0 --peer @1 --player 0 --spectator @2",
        "--bind @1 --peer @0 --player 1",
        "--bind @2 --peer @0 --watch 2",
    ]);
    assert_one_ending(&sides, 300);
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

#[test]
fn a_spectator_watches_on_when_a_player_other_than_its_host_dies() {
    let _turn = turn();
    let [mut host, other, watcher] = start([
        "--ticks 1500 --bind @0 --peer @1 --player 0 --spectator @2",
        "--ticks 1500 --bind @1 --peer @0 --player 1",
        "--ticks 1500 --bind @2 --peer @0 --watch 2",
    ]);
    host.wait_for("started");
    drop(other);
    let sides = [host.end(), watcher.end()];
    assert_one_ending(&sides, 1500);
    assert!(sides[1].1.contains("player 1 has disconnected"), "{sides:?}");
}

#[test]
fn a_player_who_is_cut_off_fails() {
    let _turn = turn();
    let [mut first, second] = start([
        "--ticks 9999 --bind @0 --peer @1 --player 0",
        "--ticks 9999 --bind @1 --peer @0 --player 1",
    ]);
    first.wait_for("started");
    drop(second);
    let (succeeded, said) = first.end();
    assert!(!succeeded && said.contains("cut off"), "{said}");
}

#[test]
fn in_a_room_players_join_late_and_only_the_owner_of_a_seat_gets_it_back() {
    let (_turn, relay, data) = (turn(), relay(), tempfile::tempdir().unwrap());
    let room = format!("--ticks 900 --relay {} --room cave --players 4", relay.url());
    let with = |flags: &str| Arena::start(&format!("{room} {flags}"));
    let own = format!("--name Ann --data {}", data.path().display());

    let mut first = with("--start-with 1 --local 2");
    first.wait_for("started");
    let mut returning = with(&own);
    returning.wait_for("player 2 has joined");
    let mut last = with("--level arena/crypt.tmx");
    last.wait_for("player 3 has joined");
    drop(returning);
    first.wait_for("player 2 is lagging");
    let (succeeded, said) = with("--name Ann").end();
    assert!(!succeeded && said.contains("CAVE") && said.contains("full"), "{said}");

    let sides = [with(&own), with("--spectate"), first, last].map(Arena::end);
    assert_one_ending(&sides, 900);
    assert!(sides[2].1.contains("player 2 is back"), "{sides:?}");
}

#[test]
fn in_a_room_only_the_side_that_differs_from_the_others_is_refused() {
    let (_turn, relay) = (turn(), relay());
    let with = |ticks| {
        Arena::start(&format!("--ticks {ticks} --relay {} --room A --players 3", relay.url()))
    };
    let [first, odd, third] = [300, 301, 300].map(with).map(Arena::end);
    assert!(!odd.0 && odd.1.contains("different settings"), "{odd:?}");
    assert_one_ending(&[first, third], 300);
}

#[test]
fn wrong_flags_for_a_room_are_refused_by_name() {
    let (_turn, relay) = (turn(), relay());
    for (flags, part) in [
        ("--room A", "give --relay URL"),
        ("--relay @ --room A --players 5", "--players is 5: it must be from 2 to 4"),
        ("--relay @ --room A --players 2 --local 3", "--local is 3"),
        ("--relay @ --room A/B", "A/B"),
        ("--relay ftp://127.0.0.1 --room A", "ftp://127.0.0.1"),
        ("--relay @ --room A --bind 127.0.0.1:0", "not both"),
        ("--local 2", "--local needs a room"),
        ("--relay @ --spectate", "add --room CODE"),
    ] {
        let (succeeded, said) = Arena::start(&flags.replace('@', &relay.url())).end();
        assert!(!succeeded && said.contains(part), "{flags}: {said}");
    }
}
