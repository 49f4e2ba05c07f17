//! Reads the files that a map consists of, and holds what they share.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::{Vec2, vec2};
use venus_ecs::prelude::*;

use super::classes::Classes;
use super::node::Node;
use super::{json, xml};
use crate::assets::{Assets, normalize_path, resolve_relative};
use crate::import::{ImportOptions, Values, Warnings, read_text};

pub struct Files<'a> {
    assets: &'a Assets,
    pub options: &'a ImportOptions,
    pub warnings: Warnings,
    classes: Classes,
    image_sizes: BTreeMap<String, Option<Vec2>>,
}

pub struct Image {
    /// The path, with any colour key.
    pub name: Arc<str>,
    /// Its real size, if the file can be read. Otherwise it is reported when it is drawn.
    pub measured: Option<Vec2>,
    /// Its size when the map was saved, if the map says.
    pub stated: Option<Vec2>,
}

impl Image {
    pub fn size(&self) -> Vec2 {
        self.measured.or(self.stated).unwrap_or(Vec2::splat(32.0))
    }
}

impl<'a> Files<'a> {
    pub fn new(assets: &'a Assets, options: &'a ImportOptions) -> Result<Self> {
        let (warnings, classes, image_sizes) = Default::default();
        let mut files = Self { assets, options, warnings, classes, image_sizes };
        if let Some(path) = options.tiled_project.as_deref().map(normalize_path) {
            let root = files.parse(&path)?;
            ensure!(
                matches!(&*root.tag, "project" | "objecttypes"),
                "{path} is a {}, and not a Tiled project",
                root.tag
            );
            // Before Tiled 1.9, a project had its classes in another file.
            if let Some(types) = root.get("objectTypesFile").filter(|file| !file.is_empty()) {
                let types = files.read(&resolve_relative(&path, types), "objecttypes")?;
                files.classes.add(types);
            }
            files.classes.add(root);
        }
        Ok(files)
    }

    fn parse(&self, path: &str) -> Result<Node> {
        let text = read_text(self.assets, path)?;
        let is_json = text.trim_start().starts_with('{');
        if is_json { json::parse(&text) } else { xml::parse(&text) }
            .with_context(|| format!("in {path}"))
    }

    /// Reads a file, in either form, whose root must be a `tag`.
    pub fn read(&self, path: &str, tag: &str) -> Result<Node> {
        let root = self.parse(path)?;
        ensure!(root.tag == tag, "{path} is a {}, and not a Tiled {tag}", root.tag);
        Ok(root)
    }

    /// Returns the properties of the first of `holders` that has each, and then its class's defaults.
    pub fn properties(&mut self, holders: &[&Node], class: &str, place: &str) -> Result<Values> {
        self.classes.properties(holders, class, &mut |problem| self.warnings.add(place, problem))
    }

    /// Removes a bool property that the importer acts on. One of another type stays.
    pub fn take_flag(&mut self, properties: &mut Values, name: &str, place: &str) -> Option<bool> {
        let flag = properties.get(name)?.as_flag();
        match flag {
            Some(_) => drop(properties.remove(name)),
            None => self
                .warnings
                .add(place, format!("its property {name:?} has no effect: make it a bool")),
        }
        flag
    }

    /// Returns the image of a tileset, tile or image layer that is in `file`, if it has one.
    pub fn image(&mut self, owner: &Node, file: &str, place: &str) -> Result<Option<Image>> {
        let Some(image) = owner.child("image") else { return Ok(None) };
        if image.get_or_empty("source").is_empty() {
            if image.child("data").is_some() {
                self.warnings.add(place, "an embedded image can't be shown: save it as a file");
            }
            return Ok(None);
        }
        let path = resolve_relative(file, image.get_or_empty("source"));
        let measured = *self.image_sizes.entry(path.clone()).or_insert_with(|| {
            let size = imagesize::blob_size(&self.assets.read(&path).ok()?).ok()?;
            Some(vec2(size.width as f32, size.height as f32))
                .filter(|size| size.min_element() > 0.0)
        });
        let stated =
            Some(image.vector(["width", "height"], 0.0)?).filter(|it| it.min_element() > 0.0);
        let key = image.color("trans")?.map(String::from).unwrap_or_default();
        Ok(Some(Image { name: (path + &key).into(), measured, stated }))
    }
}
