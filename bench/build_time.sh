#!/usr/bin/env bash
# Times clean builds of a crate that depends on venus-ecs alone, and of ones that depend on a peer alone.
set -euo pipefail
root=$(realpath "$(dirname "$0")/..")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
dependencies=(
  "venus-ecs = { path = \"$root\" }"
  'bevy_ecs = "0.20"'
  'bevy_ecs = { version = "0.20", default-features = false, features = ["std"] }'
  'hecs = "0.11"'
)
echo '| a clean build of | crates | debug | release |'
echo '|---|--:|--:|--:|'
for dependency in "${dependencies[@]}"; do
  cd "$(mktemp -d -p "$scratch")"
  mkdir src && touch src/lib.rs
  printf '[package]\nname = "timed"\nedition = "2024"\n[dependencies]\n%s\n' "$dependency" >Cargo.toml
  cargo fetch --quiet
  crates=$(cargo tree --edges normal,build --prefix none | cut -d' ' -f1,2 | sort -u | wc -l)
  row="| ${dependency%% *}$([[ $dependency == *default-features* ]] && echo ', only `std`' || true) | $((crates - 1)) |"
  for profile in dev release; do
    start=$SECONDS
    cargo build --quiet --profile $profile --target-dir target
    row+=" $((SECONDS - start)) s |"
  done
  echo "$row"
done
