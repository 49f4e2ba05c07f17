// Makes Cargo pack new files in the assets folder.
fn main() {
    println!("cargo::rerun-if-changed=assets");
}
