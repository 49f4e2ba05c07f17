#!/usr/bin/env bash
# Times clean builds of an empty crate whose only dependency is venus-ecs, or another ECS library.
# The builds take turns, and the fastest of ROUNDS tries is reported.
set -euo pipefail
root=$(realpath "$(dirname "$0")/..")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
# Otherwise Cargo would build the path dependency incrementally, but not those from a registry.
export CARGO_INCREMENTAL=0
# Processor time depends less than elapsed time on the number of cores and on other work.
TIMEFORMAT='%U %S'
names=(venus-ecs bevy_ecs 'bevy_ecs, only `std`' hecs)
dependencies=(
  "venus-ecs = { path = \"$root\" }"
  'bevy_ecs = "0.20"'
  'bevy_ecs = { version = "0.20", default-features = false, features = ["std"] }'
  'hecs = "0.11"'
)
for number in "${!names[@]}"; do
  mkdir -p "$scratch/$number/src"
  cd "$scratch/$number"
  touch src/lib.rs
  printf '[package]\nname = "timed"\nedition = "2024"\n[dependencies]\n%s\n' "${dependencies[number]}" >Cargo.toml
  cargo fetch --quiet
done
for _ in $(seq "${ROUNDS:-2}"); do
  for profile in dev release; do
    for number in "${!names[@]}"; do
      cd "$scratch/$number"
      rm -rf target
      { time cargo build --quiet --profile $profile --target-dir target 2>&3; } 3>&2 2>seconds
      awk '{ printf "%.0f\n", $1 + $2 }' seconds >>$profile
    done
  done
done
echo '| a clean build of | crates | debug | release |'
echo '|---|--:|--:|--:|'
minimum() { sort -n "$1" | sed -n 1p; }
for number in "${!names[@]}"; do
  cd "$scratch/$number"
  crates=$(cargo tree --edges normal,build --prefix none | cut -d' ' -f1,2 | sort -u | wc -l)
  echo "| ${names[number]} | $((crates - 1)) | $(minimum dev) s | $(minimum release) s |"
done
