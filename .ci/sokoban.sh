#!/usr/bin/env bash
# A game with undos is recorded in one process and replayed in another: whole, cut, and falsified.
set -euo pipefail
cargo build --release --example sokoban
sokoban=${CARGO_TARGET_DIR:-target}/release/examples/sokoban
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT

"$sokoban" --moves "lzrdlluruzzyylurddrrruuldd" --record "$folder/whole" | tee "$folder/played"
grep -q 'solved!' "$folder/played"
"$sokoban" --replay "$folder/whole" >"$folder/replayed"
diff <(head -7 "$folder/played") <(head -7 "$folder/replayed")

head -c -100 "$folder/whole" >"$folder/cut"
"$sokoban" --replay "$folder/cut" | grep 'cut short'

sed '0,/"walk": \[0, 1\]/s//"walk": [1, 0]/' "$folder/whole" >"$folder/wrong"
if "$sokoban" --replay "$folder/wrong" 2>"$folder/complaint"; then exit 1; fi
grep 'at tick 3:' "$folder/complaint"
