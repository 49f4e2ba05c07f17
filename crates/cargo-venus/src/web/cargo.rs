//! Asks Cargo about the game, and has it built.

use std::env;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, bail, ensure};
use serde::Deserialize;

use super::{Options, TARGET};

/// Without LTO, the linker drops other crates' components from the registry of saved types.
/// wasm-bindgen needs the symbols that `strip` would remove.
const PROFILE: [&str; 5] =
    ["inherits='release'", "lto=true", "strip=false", "codegen-units=1", "panic='abort'"];

/// Most of a download is code that runs once or never, so it is built for size. Queries and physics
/// are compiled into the game and venus-2d, where `z` would leave their loops without inlining.
const SMALL: [&str; 3] =
    ["opt-level='s'", "package.'*'.opt-level='z'", "package.venus-2d.opt-level='s'"];

#[derive(Deserialize)]
pub struct Metadata {
    packages: Vec<Package>,
    workspace_members: Vec<String>,
    workspace_default_members: Vec<String>,
    pub target_directory: PathBuf,
}

#[derive(Deserialize)]
pub struct Package {
    id: String,
    name: String,
    version: String,
    manifest_path: PathBuf,
    default_run: Option<String>,
    targets: Vec<Target>,
}

#[derive(Deserialize)]
struct Target {
    name: String,
    kind: Vec<String>,
}

#[derive(Deserialize)]
struct Message {
    executable: Option<PathBuf>,
}

/// Runs Cargo with these environment variables set, and returns its standard output. Its progress and
/// its errors go to the terminal.
fn cargo(arguments: &[&str], variables: &[&str]) -> Result<String> {
    let mut command = Command::new(env::var_os("CARGO").unwrap_or("cargo".into()));
    command.envs(variables.iter().map(|name| (name, "1")));
    let output =
        command.args(arguments).stderr(Stdio::inherit()).output().context("can't run cargo")?;
    ensure!(output.status.success(), "`cargo {}` failed, as it says above", arguments[0]);
    Ok(String::from_utf8(output.stdout)?)
}

impl Metadata {
    pub fn read() -> Result<Self> {
        let json = cargo(&["metadata", "--format-version", "1", "--filter-platform", TARGET], &[])
            .context("run this in a game's folder, such as one that `cargo venus new` wrote")?;
        Ok(serde_json::from_str(&json)?)
    }

    /// Returns the package with this name, or else the one in the current folder. It must have a
    /// program of this `kind`, which is `bin` or `example`.
    pub fn package(&self, name: Option<&str>, kind: &str) -> Result<&Package> {
        let games = self.packages.iter().filter(|package| {
            self.workspace_members.contains(&package.id) && package.programs(kind).next().is_some()
        });
        let mut chosen = games.clone().filter(|package| match name {
            Some(name) => package.name == name,
            None => self.workspace_default_members.contains(&package.id),
        });
        let (Some(package), None) = (chosen.next(), chosen.next()) else {
            let names: Vec<_> = games.map(|package| &package.name).collect();
            bail!("choose the game with --package: those with a program are {names:?}");
        };
        Ok(package)
    }

    pub fn wasm_bindgen_version(&self) -> Result<&str> {
        let package = self.packages.iter().find(|package| package.name == "wasm-bindgen");
        Ok(&package.context("this game doesn't use venus-app: add it to Cargo.toml")?.version)
    }
}

impl Package {
    pub fn folder(&self) -> &Path {
        self.manifest_path.parent().unwrap_or(&self.manifest_path)
    }

    fn programs(&self, kind: &str) -> impl Iterator<Item = &str> {
        let programs = self.targets.iter().filter(move |target| target.kind == [kind]);
        programs.map(|target| target.name.as_str())
    }

    /// Returns the program with this name, or else the one that `cargo run` would start.
    pub fn program<'a>(&'a self, name: Option<&'a str>, kind: &str) -> Result<&'a str> {
        let programs: Vec<_> = self.programs(kind).collect();
        match (name.or(self.default_run.as_deref()), &programs[..]) {
            (Some(name), _) if programs.contains(&name) => Ok(name),
            (None, &[only]) => Ok(only),
            _ => bail!("choose the program with --{kind}: {} has {programs:?}", self.name),
        }
    }
}

/// Builds the program, and returns the path of its wasm file.
pub fn build(
    package: &Package,
    program: &str,
    options: &Options,
    variables: &[&str],
) -> Result<PathBuf> {
    // Each has a profile of its own, so that changing between them doesn't rebuild everything.
    let (profile, level) =
        if options.is_fast { ("web-fast", &[][..]) } else { ("web", &SMALL[..]) };
    let settings =
        PROFILE.iter().chain(level).map(|setting| format!("profile.{profile}.{setting}"));
    let settings: Vec<_> = settings.collect();
    let flag = format!("--{}", options.kind());
    let mut arguments = vec!["build", "--package", &package.id, &flag, program];
    arguments.extend(["--target", TARGET, "--profile", profile]);
    arguments.extend(["--message-format", "json-render-diagnostics"]);
    arguments.extend(settings.iter().flat_map(|setting| ["--config", setting]));
    arguments.extend(options.features.iter().flat_map(|list| ["--features", list]));
    let messages = cargo(&arguments, variables)?;
    let mut built = messages.lines().filter_map(|line| serde_json::from_str::<Message>(line).ok());
    built.find_map(|message| message.executable).context("Cargo built no program")
}
