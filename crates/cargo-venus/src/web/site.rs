//! The files of a game's page, and the folder and the zip that are made from them.

use std::collections::BTreeMap;
use std::fs;
use std::io::{Cursor, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use flate2::Compression;
use flate2::write::GzEncoder;
use walkdir::WalkDir;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use crate::files::write;

/// The files by their paths, which use `/`.
pub struct Site(BTreeMap<String, Vec<u8>>);

impl Site {
    /// Creates a site with the default page.
    pub fn new(title: &str) -> Self {
        let page = include_str!("../../web/index.html").replace("@TITLE@", title);
        let script = include_str!("../../web/start.js");
        Self([("index.html".into(), page.into()), ("start.js".into(), script.into())].into())
    }

    /// Adds the files in a folder, if it exists. They replace any of the same names.
    pub fn add_folder(&mut self, folder: &Path) -> Result<()> {
        if !folder.exists() {
            return Ok(());
        }
        for entry in WalkDir::new(folder).follow_links(true) {
            let entry = entry?;
            if entry.file_type().is_file() {
                let path = entry.path();
                let name = path.strip_prefix(folder)?.to_string_lossy().replace('\\', "/");
                let bytes =
                    fs::read(path).with_context(|| format!("can't read {}", path.display()))?;
                self.0.insert(name, bytes);
            }
        }
        Ok(())
    }

    /// Writes the files into `folder`, and a zip of them beside it, whose path it returns. Other files
    /// in the folder are left alone, and stay out of the zip.
    pub fn write(&self, folder: &Path) -> Result<PathBuf> {
        let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
        for (name, bytes) in &self.0 {
            write(&folder.join(name), bytes)?;
            zip.start_file(name, SimpleFileOptions::default())?;
            zip.write_all(bytes)?;
        }
        // `absolute` drops a trailing `.`, and `components` a trailing slash.
        let mut path =
            PathBuf::from_iter(std::path::absolute(folder)?.components()).into_os_string();
        path.push(".zip");
        write(path.as_ref(), zip.finish()?.get_ref())?;
        Ok(path.into())
    }

    pub fn gzipped_megabytes(&self) -> Result<f64> {
        let mut total = 0;
        for bytes in self.0.values() {
            let mut encoder = GzEncoder::new(Vec::new(), Compression::best());
            encoder.write_all(bytes)?;
            total += encoder.finish()?.len();
        }
        Ok(total as f64 / 1e6)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_games_own_files_replace_the_defaults_and_the_zip_has_the_page_at_its_root() {
        let root = tempfile::tempdir().unwrap();
        let [own, out] = ["web", "v1.2/"].map(|name| root.path().join(name));
        write(&own.join("index.html"), b"mine").unwrap();
        write(&own.join("art/icon.png"), b"icon").unwrap();
        write(&out.join("notes.txt"), b"private").unwrap();
        let mut site = Site::new("game");
        site.add_folder(&own).unwrap();
        site.add_folder(&root.path().join("absent")).unwrap();

        let path = site.write(&out).unwrap();
        assert_eq!(path, root.path().join("v1.2.zip"));
        let mut zip = zip::ZipArchive::new(fs::File::open(path).unwrap()).unwrap();
        assert_eq!(Vec::from_iter(zip.file_names()), ["art/icon.png", "index.html", "start.js"]);
        assert_eq!(std::io::read_to_string(zip.by_name("index.html").unwrap()).unwrap(), "mine");
        assert_eq!(fs::read(out.join("notes.txt")).unwrap(), b"private");
    }
}
