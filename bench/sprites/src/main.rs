//! `cargo run --release -p sprite-bench [-- --quick]`
//!
//! Prints the drawing figures for docs/performance.md. It needs a display. A process can open only one
//! window, so this starts itself for each case, and the cases take turns. `--quick` draws a smaller scene
//! briefly, so its times mean little, but it still checks the memory.

mod cases;
mod scene;

use std::env;
use std::process::Command;

use scene::Scene;
use venus_app::prelude::*;

/// The least ratio that we aim for, against macroquad.
const TARGET: f64 = 2.0;
/// Eight sheets may take this many times the memory of one.
const MAX_MEMORY_RATIO: f64 = 1.1;

struct Case {
    name: &'static str,
    /// wgpu's back end. macroquad always uses OpenGL.
    backend: Option<&'static str>,
    run: fn(Scene) -> Result<()>,
    is_ours: bool,
}

const CASES: [Case; 5] = [
    Case { name: "venus-app", backend: None, run: cases::venus_app, is_ours: true },
    Case {
        name: "venus-app, on OpenGL",
        backend: Some("gl"),
        run: cases::venus_app,
        is_ours: true,
    },
    Case { name: "`venus_2d::window`", backend: None, run: cases::adapter, is_ours: true },
    Case {
        name: "macroquad",
        backend: None,
        run: |scene| cases::macroquad(scene, false),
        is_ours: false,
    },
    Case {
        name: "macroquad, with an atlas",
        backend: None,
        run: |scene| cases::macroquad(scene, true),
        is_ours: false,
    },
];

fn main() -> Result<()> {
    let words: Vec<_> = env::args().skip(1).collect();
    match words.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        [] => report(Scene { sprites: 20_000, sheets: 8, frames: 30 }, 3),
        ["--quick"] => report(Scene { sprites: 2_000, sheets: 8, frames: 2 }, 1),
        ["--case", case, sprites, sheets, frames] => {
            let (sprites, sheets, frames) = (sprites.parse()?, sheets.parse()?, frames.parse()?);
            (CASES[case.parse::<usize>()?].run)(Scene { sprites, sheets, frames })
        }
        _ => bail!("usage: sprite-bench [--quick]"),
    }
}

fn report(scene: Scene, rounds: usize) -> Result<()> {
    let mut results = [(f64::MAX, 0.0); CASES.len()];
    for _ in 0..rounds {
        for (index, result) in results.iter_mut().enumerate() {
            let (seconds, megabytes) = measure(index, scene)?;
            *result = (result.0.min(seconds), megabytes);
        }
    }
    println!(
        "| {} sprites from 8 sheets | a frame | against venus-app | memory | from one sheet |",
        scene.sprites
    );
    println!("|---|--:|--:|--:|--:|");
    for (index, (case, (seconds, megabytes))) in CASES.iter().zip(results).enumerate() {
        let (_, from_one) = measure(index, Scene { sheets: 1, ..scene })?;
        let ratio = seconds / results[0].0;
        let verdict = if !case.is_ours && ratio < TARGET { ", **missed**" } else { "" };
        let (name, millis) = (case.name, seconds * 1e3);
        println!(
            "| {name} | {millis:.2} ms | {ratio:.2}{verdict} | {megabytes:.0} MB | {from_one:.0} MB |"
        );
        ensure!(
            !case.is_ours || megabytes < from_one * MAX_MEMORY_RATIO,
            "{name} takes more memory for 8 sheets than for one"
        );
    }
    println!(
        "\nThe ratio is a row's time divided by venus-app's. For macroquad, we aim for {TARGET}."
    );
    Ok(())
}

/// Returns the seconds of a frame, and the megabytes of the process.
fn measure(index: usize, scene: Scene) -> Result<(f64, f64)> {
    let output = Command::new(env::current_exe()?)
        .arg("--case")
        .args([index, scene.sprites, scene.sheets, scene.frames].map(|number| number.to_string()))
        .envs(CASES[index].backend.map(|backend| ("WGPU_BACKEND", backend)))
        .output()?;
    let said = String::from_utf8(output.stdout)?;
    let (seconds, bytes) = said.trim().split_once(' ').with_context(|| {
        format!("{} failed: {}", CASES[index].name, String::from_utf8_lossy(&output.stderr))
    })?;
    Ok((seconds.parse()?, bytes.parse::<f64>()? / 1e6))
}
