#!/usr/bin/env bash
# Each feature builds alone, the root crate stays light, and all builds on the oldest Rust that it names.
set -euo pipefail

alone() {
  for feature in "" "${@:2}"; do
    cargo clippy --quiet --package "$1" --no-default-features --features "$feature" -- -D warnings
  done
}
alone venus-ecs parallel
alone venus-2d png tiled window
alone venus-editor
alone venus-net
alone arena editor net

used=$(cargo tree --package venus-ecs --edges normal --prefix none)
if grep -E '^(rayon|threadpool|tokio|async-|futures|smol|mio|winit|miniquad|macroquad)' <<<"$used"; then
  echo "the root crate must pull in no window, async runtime or thread pool"
  exit 1
fi

oldest=$(sed -n 's/^rust-version = "\(.*\)"/\1/p' Cargo.toml)
target=${CARGO_TARGET_DIR:-$PWD/target}
if command -v micromamba >/dev/null; then
  rust=$target/rust-$oldest
  [ -x "$rust/bin/cargo" ] || micromamba create -y -q -p "$rust" -c conda-forge "rust=$oldest"
  export PATH=$rust/bin:$PATH
else
  rustup toolchain install "$oldest" --profile minimal
  export RUSTUP_TOOLCHAIN=$oldest
fi
rustc --version | grep -F "rustc $oldest."
cargo check --quiet --workspace --all-features --locked --target-dir "$target/oldest"
