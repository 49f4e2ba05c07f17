//! The frame time and the slowest subsystems.

use venus_2d::prelude::*;

use super::{GOLD, LINE_HEIGHT, draw_line, text_scale};

/// The seconds over which times are averaged.
const PERIOD: f32 = 0.5;
const MAX_SUBSYSTEMS: usize = 6;

#[derive(Default)]
pub struct Stats {
    frames: f32,
    seconds: f32,
    worst: f32,
    lines: Vec<String>,
}

impl Stats {
    /// `counts` is the number of quads and of draw calls.
    pub fn add_frame(&mut self, engine: &mut Engine, seconds: f32, (quads, calls): (usize, usize)) {
        self.frames += 1.0;
        self.seconds += seconds;
        self.worst = self.worst.max(seconds);
        if self.seconds < PERIOD {
            return;
        }
        let (mean, worst) = (1e3 * self.seconds / self.frames, 1e3 * self.worst);
        let mut lines = vec![
            format!("frame {mean:.1} ms, worst {worst:.1} ms, {:.0} fps", 1e3 / mean),
            format!("quads {quads}, draw calls {calls}, tick {}", engine.ticks()),
        ];
        let mut timings: Vec<_> = engine.timings().collect();
        timings.sort_by_key(|(_, timing)| std::cmp::Reverse(timing.total()));
        lines.extend(timings.iter().take(MAX_SUBSYSTEMS).map(|(name, timing)| {
            format!("{:.2} ms  {name}", 1e3 * timing.total().as_secs_f32() / self.frames)
        }));
        *self = Self { lines, ..Self::default() };
        engine.set_timing(true);
    }

    pub fn draw(&self, list: &mut DrawList) {
        for (row, line) in self.lines.iter().enumerate() {
            let at = vec2(2.0, 2.0 + LINE_HEIGHT * row as f32) * text_scale(list);
            draw_line(list, at, line, if row < 2 { GOLD } else { Color::WHITE });
        }
    }
}
