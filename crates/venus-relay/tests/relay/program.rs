//! The program's flags.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};

use venus_relay::{RoomError, RoomOptions};

use crate::common::*;
use crate::raw::{Raw, hello};

struct Program(Child);

impl Program {
    fn start(flags: &[&str]) -> Self {
        let mut command = Command::new(env!("CARGO_BIN_EXE_venus-relay"));
        command.args(["--bind", "127.0.0.1:0"]).args(flags);
        Self(command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap())
    }

    /// Returns whether it succeeded, and all that it printed.
    fn finish(mut self) -> (bool, String) {
        until(&[], || self.0.try_wait().unwrap().is_some());
        let output = std::io::read_to_string(self.0.stdout.take().unwrap()).unwrap();
        let errors = std::io::read_to_string(self.0.stderr.take().unwrap()).unwrap();
        (self.0.wait().unwrap().success(), output + &errors)
    }
}

impl Drop for Program {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

#[test]
fn the_program_prints_its_url_and_obeys_its_flags() {
    let site = tempfile::tempdir().unwrap();
    std::fs::write(site.path().join("index.html"), "the page").unwrap();
    let mut flags = vec!["--serve", site.path().to_str().unwrap(), "--behind-proxy", "--rooms=1"];
    flags.extend(["--guesses-per-minute", "2", "--hello-timeout", "1.5"]);
    let mut program = Program::start(&flags);
    let line = BufReader::new(program.0.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    let url = line.strip_prefix("Relaying at ").unwrap();

    assert!(get(url, "/").ends_with("the page"));
    let _room = member(url);
    for error in [RoomError::RelayFull, RoomError::TooManyGuesses] {
        assert_eq!(try_enter(url, RoomOptions::create()).unwrap_err(), error);
    }
    assert_eq!(Raw::connect(url, "A", Some("192.0.2.1")).ask(hello("join"))["type"], "welcome");
}

#[test]
fn each_limit_has_a_flag_in_the_help_that_sets_it() {
    let (succeeded, help) = Program::start(&["--help"]).finish();
    assert!(succeeded && help.contains("127.0.0.1:7878"));
    let fields = format!("{:#?}", venus_relay::Limits::default());
    for (field, _) in fields.lines().filter_map(|line| line.trim().split_once(':')) {
        let flag = format!("--{}", field.replace('_', "-"));
        assert!(help.contains(&format!("{flag} ")), "{flag}");
        let (succeeded, said) = Program::start(&[&flag, "0"]).finish();
        assert!(
            !succeeded && said.starts_with(&format!("error: the limit {field} is 0")),
            "{said}"
        );
    }
}

#[test]
fn a_bad_flag_is_named_with_its_fix() {
    for (flags, expected) in [
        (&["--bind", "7878"][..], "--bind needs an IP address and a port"),
        (&["--rooms", "many"], "--rooms needs a whole number, not \"many\""),
        (&["--idle-timeout", "-1"], "--idle-timeout needs a number of seconds"),
        (&["--rooms"], "--rooms needs a whole number"),
        (&["--serve", "no-such-site"], "--serve no-such-site: that is not a folder"),
        (&["--port", "1"], "no flag --port: see --help"),
        (&["site"], "\"site\": see --help"),
    ] {
        let (succeeded, said) = Program::start(flags).finish();
        assert!(!succeeded && said.contains(expected), "{said}");
    }
}
