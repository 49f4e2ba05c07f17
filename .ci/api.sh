#!/usr/bin/env bash
# Fails if a library has lost or changed a line of its listing in .ci/api/released, or if a released
# prelude has gained a name. Other additions pass.
#
# At a release, once this check passes, run `bash .ci/api.sh --renew` and commit the listings. Add
# any new library below first. Between releases, edit a line only for a change that breaks no
# program, such as a looser bound or a default for a required method.
set -euo pipefail
cd "$(dirname "$0")/.."
libraries=(venus_ecs venus_ecs_macros venus_2d venus_editor venus_relay venus_net venus_app venus_kit)

RUSTDOC=$PWD/.ci/api/rustdoc \
  RUSTDOCFLAGS="-Z unstable-options --output-format json --document-hidden-items --cap-lints allow" \
  cargo doc --quiet --workspace --lib --all-features --no-deps --locked
for library in "${libraries[@]}"; do
  cargo run --quiet --locked --manifest-path .ci/api/Cargo.toml -- \
    "${CARGO_TARGET_DIR:-target}/doc/$library.json" ".ci/api/released/$library.txt" "$@" || failed=1
done
exit "${failed:-0}"
