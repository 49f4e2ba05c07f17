#!/usr/bin/env bash
# Makes a level in the editor, and plays the game with real keys: in a window under Xvfb, and as wasm
# in headless Chromium.
# Screenshots are left in target/screenshots.
set -euo pipefail
target=${CARGO_TARGET_DIR:-$PWD/target}
export ARENA=$target/debug/arena SHOTS=$target/screenshots WEB=$target/arena-web
mkdir -p "$SHOTS"
cargo build --workspace --all-features
node .ci/editor.js
LIBGL_ALWAYS_SOFTWARE=1 xvfb-run -a -s "-screen 0 1280x720x24" node .ci/arena_window.js

wasm=wasm32-unknown-unknown
if [ -d "$(rustc --print target-libdir --target $wasm)" ] || timeout 60 rustup target add $wasm 2>/dev/null; then
  bash crates/arena/web/build.sh "$WEB"
else
  rust=$target/rust-wasm
  [ -x "$rust/bin/cargo" ] || micromamba create -y -q -p "$rust" -c conda-forge rust=1.96.0 rust-std-$wasm=1.96.0
  PATH=$rust/bin:$PATH CARGO_TARGET_DIR=$target/wasm bash crates/arena/web/build.sh "$WEB"
fi
node .ci/arena_browser.js
