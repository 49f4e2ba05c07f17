//! Decides how the values under one save name are loaded.

use super::Codec;
use super::migrate::listed_version;
use super::registry::{self, Lookup};
use crate::component::{Descriptor, RuntimeType, runtime_descriptor};
use crate::error::LoadProblem;
use crate::world::{Catalog, TypeVersions};

pub enum Handling {
    Read(Codec),
    Migrate(Codec, u32),
    Keep(&'static Descriptor),
    Drop,
}

impl Handling {
    /// Returns `None` for an unknown name that the settings neither keep nor drop. `unlisted` is the
    /// version of a type that `versions` lacks, where `None` means the current one.
    pub fn of(
        catalog: &Catalog,
        name: &str,
        versions: &TypeVersions,
        unlisted: Option<u32>,
        sparse: bool,
    ) -> Result<Option<Self>, LoadProblem> {
        let (lookup, settings) = (registry::look_up(catalog, name), &catalog.settings);
        let listed = match &lookup {
            Lookup::Found(codec) => listed_version(versions, name, &codec.descriptor),
            _ => versions.get(name).copied(),
        };
        let version = listed.unwrap_or(unlisted);
        Ok(Some(match (lookup, version) {
            _ if settings.dropped.contains(name) => Self::Drop,
            (_, Some(0)) => return Err(LoadProblem::Invalid("versions start at 1".into())),
            (Lookup::Clash(types), _) => {
                return Err(LoadProblem::NameClash { name: name.to_owned(), types });
            }
            (Lookup::Found(codec), _) => match (version, codec.descriptor.versions.version()) {
                (Some(found), supported) if found > supported => {
                    return Err(LoadProblem::TooNew { found, supported });
                }
                (Some(old), current) if old < current => Self::Migrate(codec, old),
                _ => Self::Read(codec),
            },
            (Lookup::Unknown, _) if settings.keep_unknown => {
                let descriptor = runtime_descriptor(name, RuntimeType::Unknown { version, sparse });
                Self::Keep(descriptor.map_err(LoadProblem::Invalid)?)
            }
            (Lookup::Unknown, _) => return Ok(None),
        }))
    }

    /// Returns whether both are for the same type. Two names can be, if one is a former name.
    pub fn is_same_type(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Read(a) | Self::Migrate(a, _), Self::Read(b) | Self::Migrate(b, _)) => {
                a.descriptor.id == b.descriptor.id
            }
            _ => std::ptr::eq(self, other),
        }
    }
}
