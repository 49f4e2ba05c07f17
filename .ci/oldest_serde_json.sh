#!/usr/bin/env bash
# The pinned files and checksums hold with the oldest serde_json that Cargo.toml allows, which spells
# some floats differently from the locked one.
set -euo pipefail
root=$PWD
oldest=$(sed -n 's/^serde_json = "\(.*\)"/\1/p' Cargo.toml)
crate=$(mktemp -d)
trap 'rm -rf "$crate"' EXIT
mkdir "$crate/tests"
cp tests/format_1* "$crate/tests/"
cp Cargo.lock "$crate/"
cat >"$crate/Cargo.toml" <<TOML
[package]
name = "oldest-serde-json"
edition = "2024"

[dependencies]
venus-ecs = { path = "$root" }
serde = { version = "1", features = ["derive"] }
serde_json = "=$oldest"

[lints.rust]
unexpected_cfgs = "allow"
TOML
cargo test --quiet --manifest-path "$crate/Cargo.toml" --target-dir "${CARGO_TARGET_DIR:-$root/target}"
