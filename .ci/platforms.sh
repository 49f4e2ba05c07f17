#!/usr/bin/env bash
# The code type-checks for browsers, Windows and macOS, and on the oldest Rust that it names.
set -euo pipefail
(
  source .ci/cross_rust.sh
  cargo clippy --quiet --locked --package arena --target wasm32-unknown-unknown -- -D warnings
  for system in x86_64-pc-windows-msvc aarch64-apple-darwin; do
    cargo check --quiet --locked --workspace --all-features --target $system
  done
)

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
