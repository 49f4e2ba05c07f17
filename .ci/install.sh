#!/usr/bin/env bash
# Installs as a user does, outside the checkout: from the archives of `cargo package`, and from a git URL
# (which has only what is committed). From each, both programs must work, a new game must run, and
# physics_health must play as it does in the checkout.
set -euo pipefail
root=$PWD
export CARGO_TARGET_DIR=${CARGO_TARGET_DIR:-$root/target}
scratch=$(mktemp -d)
relay=
build() { cargo build --quiet --workspace --all-features --bins --examples; }
# `cargo install` replaces the checkout's programs in the target folder, and a build puts them back.
trap '[ -z "$relay" ] || kill "$relay"; rm -rf "$scratch"; build' EXIT
crates=(venus-ecs-macros venus-ecs venus-2d venus-editor venus-relay venus-net venus-app venus-kit cargo-venus)
url=file://$scratch/venus.git
build
"$CARGO_TARGET_DIR/debug/examples/physics_health" --ticks 200 --save "$scratch/expected" | cat

# install NAME ARGUMENTS...
install() { cargo install --quiet --locked --debug --root "$scratch/$1" "${@:2}"; }

# check_relay NAME: the installed relay accepts a WebSocket.
check_relay() {
  local news answer port
  exec 3< <(exec "$scratch/$1/bin/venus-relay" --bind 127.0.0.1:0)
  relay=$!
  read -rt 30 news <&3
  port=${news#Relaying at ws://127.0.0.1:}
  exec 4<>"/dev/tcp/127.0.0.1/$port"
  printf '%s\r\n' "GET /rooms/A HTTP/1.1" "Host: 127.0.0.1:$port" "Connection: Upgrade" "Upgrade: websocket" \
    "Sec-WebSocket-Version: 13" "Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==" "" >&4
  read -rt 30 answer <&4
  [[ $answer == "HTTP/1.1 101 "* ]] || { echo "the relay from $1 answered: $answer"; exit 1; }
  exec 3<&- 4<&-
  kill "$relay"
  relay=
}

# check_game NAME SOURCE PATCHES: SOURCE says where each library comes from.
check_game() {
  local game=$scratch/$1/from-$1
  "$scratch/$1/bin/cargo-venus" venus new "$game" --git "$url" >/dev/null
  sed -i "s|git = \"[^\"]*\"|$2|" "$game/Cargo.toml"
  printf '\n[dev-dependencies]\nlexopt = "0.3"\n\n[patch.crates-io]\n%s' "$3" >>"$game/Cargo.toml"
  mkdir "$game/examples"
  cp -r "$scratch/venus-ecs/examples/physics_health" "$game/examples/"
  # With these versions and no optimization, the dependencies are those that play.sh builds too.
  cp Cargo.lock "$game/"
  run() { (cd "$game" && cargo run --quiet --config 'profile.dev.package."*".opt-level=0' "$@"); }

  run -- --ticks 120 --save saved --screenshot shot.png 2>&1 | tee "$scratch/$1/said"
  # Any warning, of the compiler or of the game, is a further line.
  [[ $(<"$scratch/$1/said") =~ ^tick\ 120$'\n'checksum\ [0-9a-f]{16}$ ]]
  grep -q '"hero": {"coins": 0}' "$game/saved"
  test -s "$game/shot.png"
  run --example physics_health -- --ticks 200 --save saved | cat
  cmp "$scratch/expected" "$game/saved"
}

# check_others NAME SOURCE PATCHES: the libraries that a new game leaves out compile.
check_others() {
  local crate=$scratch/$1/others
  mkdir -p "$crate/src"
  cp Cargo.lock "$crate/"
  echo 'pub use {venus_2d::Physics, venus_editor::Editor, venus_kit::Tween, venus_net::Session};' >"$crate/src/lib.rs"
  cat >"$crate/Cargo.toml" <<TOML
[package]
name = "others-from-$1"
edition = "2024"

[dependencies]
venus-2d = { $2, features = ["window"] }
venus-editor = { $2 }
venus-kit = { $2, default-features = false }
venus-net = { $2 }

[patch.crates-io]
$3
TOML
  cargo check --quiet --manifest-path "$crate/Cargo.toml"
}

check() {
  check_relay "$1"
  check_game "$@"
  check_others "$@"
  echo "the install from $1 works (at $SECONDS s)"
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
install packages --path "$scratch/cargo-venus"
install packages --path "$scratch/venus-relay"
check packages "version = \"$(sed -n 's/^version = "\(.*\)"/\1/p' Cargo.toml)\"" "$patches"

git init --quiet --bare --initial-branch main "$scratch/venus.git"
git -C "$scratch/venus.git" fetch --quiet --update-shallow "$root" HEAD:main
install git --git "$url" cargo-venus venus-relay
check git "git = \"$url\"" ""
cmp "$scratch"/{packages,git}/said
