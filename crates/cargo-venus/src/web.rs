//! Builds a game for a browser.

mod cargo;
mod decoders;
mod reorder;
mod serve;
mod site;
mod tools;

use std::path::PathBuf;

use anyhow::Result;
use cargo::Metadata;
use site::Site;

const TARGET: &str = "wasm32-unknown-unknown";

#[derive(Default)]
pub struct Options {
    pub package: Option<String>,
    pub program: Option<String>,
    pub is_example: bool,
    pub features: Vec<String>,
    pub is_fast: bool,
    pub out: Option<PathBuf>,
    /// The port to serve on afterwards, if any.
    pub port: Option<u16>,
}

impl Options {
    /// Returns Cargo's word for the kind of program.
    fn kind(&self) -> &'static str {
        if self.is_example { "example" } else { "bin" }
    }
}

pub fn run(options: &Options) -> Result<()> {
    let metadata = Metadata::read()?;
    let package = metadata.package(options.package.as_deref(), options.kind())?;
    let program = package.program(options.program.as_deref(), options.kind())?;
    tools::check(metadata.wasm_bindgen_version()?)?;
    // A port that is taken is reported before the build, which takes minutes.
    let listener = options.port.map(serve::bind).transpose()?;

    let wasm = cargo::build(package, program, options, &decoders::unneeded(package.folder()))?;
    let built = metadata.target_directory.join("venus-web");
    let bindings = built.join(".bindings").join(program);
    tools::bind(&wasm, &bindings)?;
    let mut site = Site::new(program);
    site.add_folder(&bindings)?;
    site.add_folder(&package.folder().join("web"))?;

    let folder = options.out.clone().unwrap_or(built.join(program));
    let zip = site.write(&folder)?;
    println!(
        "Built {}, a download of {:.2} MB gzipped.",
        folder.display(),
        site.gzipped_megabytes()?
    );
    println!("For itch.io, upload {} as an HTML project.", zip.display());
    listener.map_or(Ok(()), |listener| serve::serve(listener, &folder))
}
