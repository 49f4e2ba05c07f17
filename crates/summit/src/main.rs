//! `cargo run --release -p summit`; add `-- --help` for the flags.
#![forbid(unsafe_code)]

fn main() -> venus_ecs::anyhow::Result<()> {
    summit::app().run(summit::setup)
}
