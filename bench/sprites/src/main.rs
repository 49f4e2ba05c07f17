//! `cargo run --release -p sprite-bench [-- --quick | --particles]`
//!
//! Prints the drawing figures for docs/performance.md. It needs a display. A process can open only one
//! window, so this starts itself for each case, and the cases take turns. `--quick` draws a smaller scene
//! briefly, so its times mean little, but it still checks the memory.

mod cases;
mod particles;
mod scene;

use std::env;
use std::process::Command;

use scene::Scene;
use venus_app::prelude::*;

/// The least ratio that we aim for, against macroquad.
const TARGET: f64 = 2.0;

/// The name of the case for particles, and the seconds that we aim to fit their frame into.
const PARTICLES: &str = "particles";
const FRAME_BUDGET: f64 = 1.0 / 60.0;

struct Case {
    name: &'static str,
    /// wgpu's back end. macroquad always uses OpenGL.
    backend: Option<&'static str>,
    run: fn(Scene) -> Result<()>,
    /// Eight sheets may take this many times the memory of one. The driver's own use
    /// varies by a tenth between runs. A peer has no limit.
    max_memory_ratio: Option<f64>,
}

const CASES: [Case; 5] = [
    Case { name: "venus-app", backend: None, run: cases::venus_app, max_memory_ratio: Some(1.2) },
    Case {
        name: "venus-app, on OpenGL",
        backend: Some("gl"),
        run: cases::venus_app,
        max_memory_ratio: Some(1.2),
    },
    Case {
        name: "`venus_2d::window`",
        backend: None,
        run: cases::adapter,
        max_memory_ratio: Some(2.0),
    },
    Case {
        name: "macroquad",
        backend: None,
        run: |scene| cases::macroquad(scene, false),
        max_memory_ratio: None,
    },
    Case {
        name: "macroquad, with an atlas",
        backend: None,
        run: |scene| cases::macroquad(scene, true),
        max_memory_ratio: None,
    },
];

fn main() -> Result<()> {
    let words: Vec<_> = env::args().skip(1).collect();
    match words.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        [] => report(Scene { sprites: 20_000, sheets: 8, frames: 30 }, 3),
        ["--particles"] => report_particles(50_000, 60),
        ["--quick"] => {
            report(Scene { sprites: 2_000, sheets: 8, frames: 2 }, 1)?;
            report_particles(2_000, 2)
        }
        ["--case", case, sprites, sheets, frames] => {
            let (sprites, sheets, frames) = (sprites.parse()?, sheets.parse()?, frames.parse()?);
            let run =
                if case == PARTICLES { particles::run } else { CASES[case.parse::<usize>()?].run };
            run(Scene { sprites, sheets, frames })
        }
        _ => bail!("usage: sprite-bench [--quick | --particles]"),
    }
}

fn report(scene: Scene, rounds: usize) -> Result<()> {
    // Each is the least time, and the most memory with all sheets and with one.
    let mut results = [(f64::MAX, 0.0f64, 0.0f64); CASES.len()];
    for _ in 0..rounds {
        for (index, result) in results.iter_mut().enumerate() {
            let (case, backend) = (index.to_string(), CASES[index].backend);
            let (seconds, megabytes) = measure(&case, backend, scene)?;
            let (_, from_one) = measure(&case, backend, Scene { sheets: 1, ..scene })?;
            *result = (result.0.min(seconds), result.1.max(megabytes), result.2.max(from_one));
        }
    }
    println!(
        "| {} sprites from 8 sheets | a frame | against venus-app | memory | from one sheet |",
        scene.sprites
    );
    println!("|---|--:|--:|--:|--:|");
    for (case, (seconds, megabytes, from_one)) in CASES.iter().zip(results) {
        let ratio = seconds / results[0].0;
        let verdict =
            if case.max_memory_ratio.is_none() && ratio < TARGET { ", **missed**" } else { "" };
        let (name, millis) = (case.name, seconds * 1e3);
        println!(
            "| {name} | {millis:.2} ms | {ratio:.2}{verdict} | {megabytes:.0} MB | {from_one:.0} MB |"
        );
        ensure!(
            case.max_memory_ratio.is_none_or(|ratio| megabytes < from_one * ratio),
            "{name} takes too much memory for 8 sheets"
        );
    }
    println!(
        "\nThe ratio is a row's time divided by venus-app's. For macroquad, we aim for {TARGET}."
    );
    Ok(())
}

fn report_particles(sprites: usize, frames: usize) -> Result<()> {
    println!("| {sprites} particles | a tick and a frame |\n|---|--:|");
    for (name, sheets) in [("squares", 0), ("animated pictures that spin", 1)] {
        let (seconds, _) = measure(PARTICLES, None, Scene { sprites, sheets, frames })?;
        let verdict = if seconds > FRAME_BUDGET { ", **missed**" } else { "" };
        println!("| {name} | {:.2} ms{verdict} |", seconds * 1e3);
    }
    Ok(())
}

/// Returns the seconds of a frame, and the megabytes of the process.
fn measure(case: &str, backend: Option<&str>, scene: Scene) -> Result<(f64, f64)> {
    let output = Command::new(env::current_exe()?)
        .args(["--case", case])
        .args([scene.sprites, scene.sheets, scene.frames].map(|number| number.to_string()))
        .envs(backend.map(|backend| ("WGPU_BACKEND", backend)))
        .output()?;
    let said = String::from_utf8(output.stdout)?;
    let (seconds, bytes) = said.trim().split_once(' ').with_context(|| {
        format!("case {case} failed: {}", String::from_utf8_lossy(&output.stderr))
    })?;
    Ok((seconds.parse()?, bytes.parse::<f64>()? / 1e6))
}
