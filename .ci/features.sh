#!/usr/bin/env bash
# Each feature builds alone, and the root crate stays light.
set -euo pipefail

alone() {
  for feature in "" "${@:2}"; do
    cargo clippy --quiet --package "$1" --no-default-features --features "$feature" -- -D warnings
  done
}
alone venus-ecs parallel web-clock
alone venus-2d aseprite jpeg ldtk png tiled ttf window png,aseprite png,jpeg
alone venus-editor
alone venus-relay client server
alone venus-net relay
alone venus-app sound gamepads editor net
alone venus-kit app net
alone arena editor net

used=$(cargo tree --package venus-ecs --edges normal --prefix none)
if grep -E '^(rayon|threadpool|tokio|async-|futures|smol|mio|winit|wgpu|miniquad|macroquad)' <<<"$used"; then
  echo "the root crate must pull in no window, async runtime or thread pool"
  exit 1
fi
