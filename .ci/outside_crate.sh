#!/usr/bin/env bash
# Runs one source file as a crate outside the workspace, set up as the README says.
set -euo pipefail
root=$PWD
crate=$(mktemp -d)
trap 'rm -rf "$crate"' EXIT
mkdir "$crate/src"
cp "$1" "$crate/src/main.rs"
cp Cargo.lock "$crate/"
cat >"$crate/Cargo.toml" <<TOML
[package]
name = "outside"
edition = "2024"

[dependencies]
venus-ecs = { path = "$root" }
serde = { version = "1", features = ["derive"] }

[lints.rust]
unexpected_cfgs = { level = "warn", check-cfg = ['cfg(target_os, values("qnx"))'] }
warnings = "deny"
TOML
cargo run --quiet --manifest-path "$crate/Cargo.toml" --target-dir "$root/target"
echo "$1 passed"
