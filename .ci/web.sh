#!/usr/bin/env bash
# Builds a new game, arena, summit and the rigid body example for a browser, as a user does, into
# target/sites. `cargo venus` must have been built.
set -euo pipefail
root=$PWD
source .ci/cross_rust.sh
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cp "$target/debug/cargo-venus" "$scratch/"
export PATH=$scratch:$target/wasm-bindgen/bin:$PATH

cargo venus new "$scratch/coins"
cd "$scratch/coins"
web() { cargo venus web --out "$target/sites/coins"; }
if ! web >"$scratch/said" 2>&1; then
  # The tool says what to install.
  version=$(sed -n 's/^ *cargo install wasm-bindgen-cli --version //p' "$scratch/said")
  [ -n "$version" ] || { cat "$scratch/said"; exit 1; }
  cargo install --quiet wasm-bindgen-cli --version "$version" --bin wasm-bindgen --debug --root "$target/wasm-bindgen"
  web >"$scratch/said" 2>&1 || { cat "$scratch/said"; exit 1; }
fi
tail -3 "$scratch/said"
if grep '^warning' "$scratch/said"; then exit 1; fi
bytes=$(gzip -9c "$target"/sites/coins/* | wc -c)
((bytes < 2000000)) || { echo "the new game's download has $bytes bytes, and must stay under 2 MB"; exit 1; }

cd "$root"
for game in arena summit; do
  cargo venus web --package $game --out "$target/sites/$game" 2>&1 | tail -3
done
cargo venus web --package venus-app --example rigid_bodies --out "$target/sites/rigid_bodies" 2>&1 | tail -3
