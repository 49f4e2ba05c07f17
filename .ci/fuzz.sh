#!/usr/bin/env bash
# A short, seeded run of the loader's fuzzer. With no unsafe code to watch, it needs no sanitizer,
# and so no nightly Rust.
set -euo pipefail
command -v c++ >/dev/null || { apt-get update && apt-get install -y g++; }
cargo fuzz --version >/dev/null 2>&1 || cargo install cargo-fuzz --locked
corpus=$(mktemp -d)
trap 'rm -rf "$corpus"' EXIT
cargo fuzz run --sanitizer none load "$corpus" fuzz/seeds -- \
  -seed="${SEED:-1}" -runs="${RUNS:-100000}" -timeout=20 -verbosity=0 -print_final_stats=1 2>&1 |
  grep -vE "# Uses: |NEW_FUNC"
