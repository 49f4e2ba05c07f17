#!/usr/bin/env bash
# A short, seeded run of each fuzz target, or of those that the arguments name. With no unsafe code
# to watch, they need no sanitizer, and so no nightly Rust.
set -euo pipefail
command -v c++ >/dev/null || { apt-get update && apt-get install -y g++; }
cargo fuzz --version >/dev/null 2>&1 || cargo install cargo-fuzz --locked --debug
corpus=$(mktemp -d)
trap 'rm -rf "$corpus"' EXIT
# Most inputs end in an error, and a backtrace for each is slow.
export RUST_LIB_BACKTRACE=0
# These take longer for each input than the others, which get 100,000.
declare -A runs=([ldtk]=30000 [levels]=30000 [replay]=30000 [tiled]=30000)
targets=${*:-$(cargo fuzz list)}
for target in $targets; do
  echo "fuzzing $target"
  mkdir "$corpus/$target"
  cargo fuzz run --sanitizer none --codegen-units 16 "$target" "$corpus/$target" "fuzz/seeds/$target" -- \
    -seed="${SEED:-1}" -runs="${RUNS:-${runs[$target]:-100000}}" -timeout=20 -verbosity=0 \
    -print_final_stats=1 2>&1 | grep -avE "# Uses: |NEW_FUNC|^warning: "
done
