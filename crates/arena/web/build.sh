#!/usr/bin/env bash
# Builds the game for a browser, into a folder to serve: build.sh [FOLDER]
set -euo pipefail
out=$(realpath -m "${1:-target/arena-web}")
cd "$(dirname "$0")"
target=wasm32-unknown-unknown
if [ ! -d "$(rustc --print target-libdir --target $target)" ]; then
  echo "this Rust can't build for browsers: run \`rustup target add $target\`" >&2
  exit 1
fi

built=$(cargo build -p arena --profile web --target $target --message-format json-render-diagnostics)
wasm=$(grep -o '"executable":"[^"]*arena.wasm"' <<<"$built" | cut -d'"' -f4)
# The loader must be that of the very miniquad that was linked.
miniquad=$(grep -o '"manifest_path":"[^"]*/miniquad-[^"]*"' <<<"$built" | sort -u | cut -d'"' -f4)
mkdir -p "$out"
cp "$wasm" "$(dirname "$miniquad")/js/gl.js" index.html arena.js "$out"
echo "built $out: serve it, as with \`python3 -m http.server -d $out\`"
