//! The command line, or in a browser the query of the page's URL.

use std::any::type_name;
use std::fmt::Write;
use std::str::FromStr;

use lexopt::{Arg, Parser};
use venus_ecs::prelude::*;

/// A flag that may be given.
#[derive(Clone, Debug)]
pub struct Declared {
    /// The flag's name, followed by that of its value if it takes one, as in `--load FILE`.
    usage: String,
    help: String,
    #[cfg_attr(not(feature = "net"), expect(dead_code))]
    is_standard: bool,
}

impl Declared {
    pub fn new(usage: &str, help: &str) -> Self {
        Self { usage: usage.trim().to_owned(), help: help.to_owned(), is_standard: false }
    }

    pub fn name(&self) -> &str {
        self.usage.split_once(' ').map_or(&self.usage, |(name, _)| name)
    }

    fn takes_value(&self) -> bool {
        self.usage.contains(' ')
    }
}

/// How many ticks a run without a window lasts, unless `--ticks` says otherwise.
pub const DEFAULT_TICKS: u64 = 600;

const STANDARD: [(&str, &str); 12] = [
    ("--headless", "open no window: run, and print a checksum"),
    ("--ticks N", "with no window, run this many ticks (600, or a whole replay, if not given)"),
    ("--screenshot FILE", "with no window, paint the last frame as a PNG"),
    ("--load FILE", "start from this save"),
    ("--save FILE", "write a save at the end"),
    ("--record FILE", "record the game"),
    ("--replay FILE", "play a recording"),
    ("--data DIR", "keep the save slots and settings in this folder"),
    ("--edit DIR", "serve the level editor for this folder, and print its URL (feature `editor`)"),
    ("--attach DIR", "play in the window, with the editor attached (feature `editor`)"),
    ("--port N", "the editor's port"),
    ("--help", "print this list"),
];

/// The flags that the game was started with. In a browser, `?bot&ticks=600` stands for
/// `--bot --ticks 600`.
///
/// Declare your own with [`App::flag`](crate::App::flag). Each method returns an error for a flag
/// that wasn't declared.
#[derive(Clone, Debug)]
pub struct Flags {
    declared: Vec<Declared>,
    given: Vec<(String, String)>,
}

impl Flags {
    /// Returns whether the flag, such as `"--bot"`, was given.
    pub fn has(&self, name: &str) -> Result<bool> {
        Ok(self.texts(name)?.next().is_some())
    }

    /// Returns the flag's value, or its last one if it was given several times. A value that isn't a
    /// valid `T` is an error that names the flag.
    pub fn value<T: FromStr>(&self, name: &str) -> Result<Option<T>> {
        Ok(self.values(name)?.pop())
    }

    /// Returns a value for each time that the flag was given.
    pub fn values<T: FromStr>(&self, name: &str) -> Result<Vec<T>> {
        let wanted = match type_name::<T>() {
            "u8" | "u16" | "u32" | "u64" | "usize" | "i32" | "i64" => "a whole number",
            "f32" | "f64" => "a number",
            _ => "another value",
        };
        let parse =
            |text: &str| text.parse().map_err(|_| anyhow!("{name} takes {wanted}, not {text:?}"));
        self.texts(name)?.map(parse).collect()
    }

    /// Returns the flag's value and removes the flag, so that the game can give a standard flag a
    /// meaning of its own.
    pub fn take<T: FromStr>(&mut self, name: &str) -> Result<Option<T>> {
        let value = self.value(name)?;
        self.given.retain(|(given, _)| given != name);
        Ok(value)
    }

    fn texts(&self, name: &str) -> Result<impl Iterator<Item = &str>> {
        let flag = self.declared.iter().find(|flag| flag.name() == name).with_context(|| {
            format!("there is no flag {name:?}: declare it with `App::flag`, with its two dashes")
        })?;
        let given = self.given.iter().filter(|(given, _)| given == flag.name());
        Ok(given.map(|(_, value)| value.as_str()))
    }

    /// Creates the flags with none given. One of the game's `own` may reword a standard flag.
    pub(crate) fn new(own: Vec<Declared>, online: &[(&str, &str)]) -> Self {
        let mut declared = own;
        for (usage, help) in online.iter().chain(&STANDARD) {
            let standard = Declared { is_standard: true, ..Declared::new(usage, help) };
            if declared.iter().all(|flag| flag.name() != standard.name()) {
                declared.push(standard);
            }
        }
        Self { declared, given: Vec::new() }
    }

    #[cfg(feature = "net")]
    pub(crate) fn is_standard(&self, name: &str) -> bool {
        self.declared.iter().any(|flag| flag.is_standard && flag.name() == name)
    }

    pub(crate) fn is_declared(&self, name: &str) -> bool {
        self.texts(name).is_ok()
    }

    pub(crate) fn parse(&mut self, arguments: Vec<String>) -> Result<()> {
        let mut parser = Parser::from_args(arguments);
        while let Some(argument) = parser.next()? {
            let name = match argument {
                Arg::Long(name) => format!("--{name}"),
                Arg::Short('h') => "--help".to_owned(),
                Arg::Short(letter) => format!("-{letter}"),
                Arg::Value(value) => bail!("unexpected argument {value:?}: see --help"),
            };
            let Some(flag) = self.declared.iter().find(|flag| flag.name() == name) else {
                bail!("unknown flag {name}: see --help");
            };
            let mut value = String::new();
            if flag.takes_value() {
                // Another flag in its place means that the value was forgotten.
                match parser.value().map(|value| value.to_string_lossy().into_owned()) {
                    Ok(text) if !text.starts_with("--") => value = text,
                    _ => bail!("{name} needs a value: see --help"),
                }
            }
            self.given.push((name, value));
        }
        Ok(())
    }

    pub(crate) fn usage(&self, program: &str) -> String {
        let mut text = format!("usage: {program} [FLAG...]");
        for Declared { usage, help, .. } in &self.declared {
            // Writing to a string can't fail.
            let _ = write!(text, "\n  {usage:<19} {help}");
        }
        text
    }

    pub(crate) fn is_headless(&self) -> bool {
        self.first_of(&["--headless", "--ticks", "--screenshot"]).is_some()
    }

    pub(crate) fn first_of<'a>(&self, names: &[&'a str]) -> Option<&'a str> {
        names.iter().copied().find(|&name| self.has(name).is_ok_and(|is_given| is_given))
    }

    /// Refuses the standard flags that contradict each other.
    pub(crate) fn check(&self) -> Result<()> {
        if let Some(flag) = self.first_of(&["--record", "--replay", "--screenshot"]) {
            ensure!(
                !crate::host::IS_BROWSER,
                "{flag} needs files, so it works only on the desktop"
            );
        }
        let exclusive: [(&str, &[&str]); 3] = [
            ("--replay", &["--load", "--record"]),
            ("--attach", &["--headless", "--ticks", "--screenshot", "--edit"]),
            ("--edit", &["--ticks", "--screenshot", "--save", "--record"]),
        ];
        for (flag, others) in exclusive {
            if let (true, Some(other)) = (self.has(flag)?, self.first_of(others)) {
                bail!("{flag} can't be used with {other}: drop one of them");
            }
        }
        Ok(())
    }
}
