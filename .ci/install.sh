#!/usr/bin/env bash
# Installs as a user does, in crates outside the checkout: from the archives of `cargo package`, and
# from a git URL (which has only what is committed). Each must play physics_health as the checkout does,
# and build a new game.
set -euo pipefail
root=$PWD
export CARGO_TARGET_DIR=${CARGO_TARGET_DIR:-$root/target}
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
crates=(venus-ecs-macros venus-ecs venus-2d venus-editor venus-relay venus-net venus-app venus-kit cargo-venus)
cargo build --quiet --workspace --all-features --bins --examples
"$CARGO_TARGET_DIR/debug/examples/physics_health" --ticks 200 --save "$scratch/expected" | cat

# play NAME SOURCE PATCHES: SOURCE says where each crate comes from.
play() {
  local game=$scratch/$1
  mkdir -p "$game/examples"
  cp -r "$scratch"/venus-ecs/examples/physics_health "$game/src"
  cp Cargo.lock "$game/"
  echo 'pub use {venus_2d::Physics, venus_editor::Editor, venus_net::Session}; fn main() {}' >"$game/examples/all.rs"
  cat >"$game/Cargo.toml" <<TOML
[package]
name = "from-$1"
edition = "2024"

[dependencies]
venus-ecs = { $2 }
lexopt = "0.3"
serde = { version = "1", features = ["derive"] }

[dev-dependencies]
venus-2d = { $2, features = ["window"] }
venus-editor = { $2 }
venus-net = { $2 }

[lints.rust]
unexpected_cfgs = { level = "warn", check-cfg = ['cfg(target_os, values("qnx"))'] }
warnings = "deny"

[patch.crates-io]
$3
TOML
  cargo run --quiet --manifest-path "$game/Cargo.toml" -- --ticks 200 --save "$game/saved" | cat
  cmp "$scratch/expected" "$game/saved"
  cargo check --quiet --manifest-path "$game/Cargo.toml" --example all
  echo "the install from $1 works"
}

rm -rf "$CARGO_TARGET_DIR/package"
cargo package --quiet --no-verify --allow-dirty "${crates[@]/#/--package=}"
patches=
for crate in "${crates[@]}"; do
  mkdir "$scratch/$crate"
  tar -xmzf "$CARGO_TARGET_DIR/package/$crate"-[0-9]*.crate -C "$scratch/$crate" --strip-components 1
  ls "$scratch/$crate"/{README.md,LICENSE-MIT,LICENSE-APACHE} >/dev/null
  patches+="$crate = { path = \"$scratch/$crate\" }"$'\n'
done
play packages 'version = "0.1"' "$patches"

git init --quiet --bare --initial-branch main "$scratch/venus.git"
git -C "$scratch/venus.git" fetch --quiet --update-shallow "$root" HEAD:main
play git "git = \"file://$scratch/venus.git\"" ""

check() { cargo check --quiet --config 'profile.dev.package."*".opt-level=0' --manifest-path "$scratch/$1/Cargo.toml"; }
"$CARGO_TARGET_DIR/debug/cargo-venus" new "$scratch/coins" --git "file://$scratch/venus.git" >/dev/null
check coins
sed -i 's/git = "[^"]*"/version = "0.1"/' "$scratch/coins/Cargo.toml"
printf '[patch.crates-io]\n%s' "$patches" >>"$scratch/coins/Cargo.toml"
check coins
check cargo-venus
echo "a new game builds from both"
