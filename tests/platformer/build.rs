//! Puts together the program as it is after each step of the page. A new `main` ends a step.

use std::path::Path;
use std::{env, fs};

fn main() {
    let page = "../../docs/platformer.md";
    println!("cargo::rerun-if-changed={page}");
    let (text, folder) = (fs::read_to_string(page).unwrap(), env::var("OUT_DIR").unwrap());
    let (mut items, mut steps) = (String::new(), 0);
    for code in text.split("```").filter_map(|block| block.strip_prefix("rust")) {
        if code.trim_start().starts_with("fn main") {
            steps += 1;
            fs::write(Path::new(&folder).join(format!("{steps}.rs")), items.clone() + code)
                .unwrap();
        } else {
            items += code;
        }
    }
    assert_eq!(steps, 3, "each step needs a [[bin]] in Cargo.toml");
}
