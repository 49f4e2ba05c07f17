//! Components that have no Rust type of their own, because they are declared in data or unknown to
//! this build.

use std::fmt;
use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use hashbrown::HashMap;

use super::store::{new_declared_store, new_unknown_store};
use super::{
    Component, ComponentId, Dense, Descriptor, Saving, Versions, allocation, shared_allocation,
};

/// Descriptors are never freed, so files must not be able to create them without limit.
const MAX_RUNTIME_TYPES: usize = 4096;
const MAX_NAME_BYTES: usize = 256;

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum RuntimeType {
    /// A `version` of `None` means the current version in the build that defines the type.
    Unknown {
        version: Option<u32>,
        sparse: bool,
    },
    Declared {
        fields: Vec<String>,
    },
}

/// Returns the descriptor of a run-time component type. Equal arguments return the same descriptor,
/// so that it means the same in every engine.
pub fn runtime_descriptor(name: &str, kind: RuntimeType) -> Result<&'static Descriptor, String> {
    type Known = HashMap<(String, RuntimeType), &'static Descriptor>;
    static KNOWN: LazyLock<Mutex<Known>> = LazyLock::new(Mutex::default);
    let mut known = KNOWN.lock().unwrap_or_else(PoisonError::into_inner);
    let key = (name.to_owned(), kind);
    if let Some(descriptor) = known.get(&key) {
        return Ok(descriptor);
    }
    if known.len() >= MAX_RUNTIME_TYPES || name.len() > MAX_NAME_BYTES {
        return Err(format!(
            "a program can have {MAX_RUNTIME_TYPES} declared or unknown components, with names \
             of up to {MAX_NAME_BYTES} bytes, and no more"
        ));
    }
    let name = &*name.to_owned().leak();
    let descriptor = match key.1 {
        RuntimeType::Unknown { version, sparse } => {
            let saving = Saving::Unknown(name, version);
            let descriptor = Descriptor::of::<Unknown>(saving, &Versions::NONE, None);
            Descriptor { new_store: new_unknown_store, sparse, ..descriptor }
        }
        RuntimeType::Declared { ref fields } => {
            let fields: Vec<&str> = fields.iter().map(|field| &*field.clone().leak()).collect();
            let descriptor = Descriptor::of::<DeclaredValue>(
                Saving::Declared(name, fields.leak()),
                &Versions::NONE,
                None,
            );
            Descriptor { new_store: new_declared_store, ..descriptor }
        }
    };
    let descriptor = Descriptor { id: ComponentId::allocate(), ..descriptor };
    Ok(known.entry(key).or_insert(Box::leak(Box::new(descriptor))))
}

macro_rules! runtime_component {
    () => {
        // This is unused, since the descriptor supplies the store.
        type __Storage = Dense;

        fn __id() -> ComponentId {
            ComponentId::look_up::<Self>()
        }

        fn __describe() -> Descriptor {
            Descriptor::of::<Self>(Saving::Transient, &Versions::NONE, None)
        }

        fn __runtime_descriptor(&self) -> Option<&Descriptor> {
            Some(&self.descriptor)
        }

        fn __debug(&self) -> Option<&dyn fmt::Debug> {
            Some(self)
        }
    };
}

/// A value of an unknown component type, kept as its JSON.
#[derive(Clone)]
pub struct Unknown {
    descriptor: &'static Descriptor,
    json: Arc<str>,
}

pub fn unknown(descriptor: &'static Descriptor, json: Arc<str>) -> Box<dyn Component> {
    Box::new(Unknown { descriptor, json })
}

/// Returns the JSON of an unknown component, or `None` for any other component.
pub fn unknown_json(value: &dyn Component) -> Option<&str> {
    Some(&value.downcast_ref::<Unknown>()?.json)
}

impl Component for Unknown {
    runtime_component!();

    fn __heap_size(&self, _: Option<&dyn Component>) -> Option<usize> {
        Some(shared_allocation(self.json.len()))
    }
}

impl fmt::Debug for Unknown {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{{{:?}: {}}}", self.descriptor.name(), self.json)
    }
}

/// One entity's value of a declared component, outside its columns.
#[derive(Clone)]
pub struct DeclaredValue {
    pub descriptor: Descriptor,
    pub values: Vec<f64>,
}

impl DeclaredValue {
    pub fn zeros(descriptor: Descriptor) -> Self {
        Self { descriptor, values: vec![0.0; descriptor.fields().len()] }
    }
}

impl Component for DeclaredValue {
    runtime_component!();

    fn __heap_size(&self, _: Option<&dyn Component>) -> Option<usize> {
        Some(allocation(size_of_val(&self.values[..])))
    }
}

impl fmt::Debug for DeclaredValue {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut builder = f.debug_struct(self.descriptor.name());
        for (field, value) in self.descriptor.fields().iter().zip(&self.values) {
            builder.field(field, value);
        }
        builder.finish()
    }
}
