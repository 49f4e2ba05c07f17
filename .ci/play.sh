#!/usr/bin/env bash
# Uses the editor, arena, summit, a new game and the examples with real keys, alone and online: in windows under
# Xvfb, and in headless Chromium. Run web.sh first. Screenshots are left in target/screenshots.
set -euo pipefail
export CARGO_TARGET_DIR=${CARGO_TARGET_DIR:-$PWD/target}
export BUILT=$CARGO_TARGET_DIR/debug SHOTS=$CARGO_TARGET_DIR/screenshots SITES=$CARGO_TARGET_DIR/sites
export ARENA=$BUILT/arena
mkdir -p "$SHOTS"
cargo build --quiet --workspace --all-features --bins --examples

on_desktop() { xvfb-run -a -s "-screen 0 1280x720x24 -noreset" "$@"; }
for backend in vulkan gl; do
  WGPU_BACKEND=$backend on_desktop cargo test --quiet --workspace --all-features --lib render:: -- --ignored |
    grep 'ok\. [1-9][0-9]* passed'
done
for check in arena_window summit_window new_game_window menu_window lobby_window editor_attached online_hidden; do
  on_desktop node .ci/$check.js
done
on_desktop "$BUILT/sprite-bench" --quick
"$BUILT/relay-bench" --quick
for delay in 0 60; do
  for check in editor editor_hasty editor_summit; do
    DELAY=$delay node .ci/$check.js
  done
done
for check in arena_browser online_browser summit_browser new_game_browser rigid_bodies_browser; do
  node .ci/$check.js
done
