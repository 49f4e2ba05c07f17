# Source this to use a Rust that can build for browsers, Windows and macOS, with its own target folder.
target=${CARGO_TARGET_DIR:-$PWD/target}
targets=(wasm32-unknown-unknown x86_64-pc-windows-msvc aarch64-apple-darwin)
if command -v micromamba >/dev/null; then
  rust=$target/rust-cross
  libraries=("${targets[@]/#/rust-std-}")
  [ -x "$rust/bin/cargo" ] || micromamba create -y -q -p "$rust" -c conda-forge rust=1.96.0 "${libraries[@]/%/=1.96.0}"
  export PATH=$rust/bin:$PATH
else
  rustup target add "${targets[@]}"
fi
export CARGO_TARGET_DIR=$target/cross
