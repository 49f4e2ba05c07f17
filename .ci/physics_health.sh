#!/usr/bin/env bash
# The example as a user runs it: a save resumed in a new process, and bad input.
set -euo pipefail
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
game() { cargo run --quiet --release --example physics_health -- "$@"; }
deaths() { sed -E 's/.* ([0-9]+) deaths.*/\1/'; }

whole=$(game --ticks 600 --save "$scratch/a" | deaths)
half=$(game --ticks 300 --save "$scratch/m" | deaths)
game --load "$scratch/m" --ticks 300 --save "$scratch/b" | cat
cmp "$scratch/a" "$scratch/b"
((0 < half && half < whole)) || { echo "deaths: $half by tick 300, $whole by 600"; exit 1; }

head -c 500 "$scratch/a" >"$scratch/cut"
for bad in "--tick 1" "--ticks x" "--load $scratch/none" "--load $scratch/cut" "--ticks 1 --save $scratch/no/file"; do
  # shellcheck disable=SC2086
  if game $bad >/dev/null 2>"$scratch/reason"; then echo "accepted: $bad"; exit 1; fi
  cat "$scratch/reason"
  [ "$(wc -l <"$scratch/reason")" -eq 1 ]
done
