//! Finds a type's schema by steering its `Deserialize` to one place after another.

use std::cell::OnceCell;

use hashbrown::HashMap;

use super::{Schema, SchemaField, SchemaKind, SchemaVariant, samples};
use crate::json::{Input, Report, Request, Trace, TraceError};
use crate::serialize::Codec;

/// The committed file takes up to three levels of JSON for each of these, and serde_json reads 128.
const MAX_DEPTH: usize = 40;

/// A schema is a tree, so types that all contain each other would multiply without this limit.
const MAX_PLACES: usize = 20_000;

/// Wraps a part in the input that leads to its place.
pub type Place<'a> = &'a dyn Fn(Input) -> Input;

/// A request with the name of the type that made it. It repeats where a type contains itself.
type Identity = (Request, &'static str);

pub struct Describer<'a> {
    trace: Trace,
    codec: Option<&'a Codec>,
    pub known_names: &'a [String],
    pool: OnceCell<Vec<String>>,
    /// One entry for each schema that contains the current place.
    pub outer: Vec<Identity>,
    /// An example of each type so far, for the places where it contains itself.
    examples: HashMap<&'static str, String>,
    lacks_example: bool,
    places: usize,
}

/// Describes the type that `trace` reads. `codec`'s default value is a source of samples.
pub fn describe(trace: Trace, codec: Option<&Codec>, known_names: &[String]) -> Schema {
    let (pool, outer, examples, lacks_example, places) = Default::default();
    let mut describer =
        Describer { trace, codec, known_names, pool, outer, examples, lacks_example, places };
    // In `Add(Box<Expr>, Box<Expr>)`, the second element comes after a whole `Expr`. An example of
    // that exists only once `Expr` has been described, so it takes another pass.
    loop {
        let known = describer.examples.len();
        (describer.lacks_example, describer.places) = (false, 0);
        let schema = describer.describe(&|input| input);
        if !describer.lacks_example || describer.examples.len() == known {
            return schema;
        }
    }
}

pub fn name(name: &str) -> Input {
    Input::Name(name.to_owned())
}

pub fn json(json: &str) -> Input {
    Input::Json(json.to_owned())
}

pub fn object(key: &str, value: Input) -> Input {
    Input::Object(vec![(name(key), value)])
}

fn variant(name: Input, content: Input) -> Input {
    Input::Variant(Box::new((name, content)))
}

impl Describer<'_> {
    pub fn run(&self, place: Place, input: Input) -> Report {
        self.trace.run(&place(Input::Watch(Box::new(input))))
    }

    pub fn request(&self, place: Place) -> Option<Request> {
        Some(self.run(place, Input::Ask).request?.0)
    }

    pub fn pool(&self) -> &[String] {
        self.pool.get_or_init(|| samples::pool(self.codec))
    }

    pub fn describe(&mut self, place: Place) -> Schema {
        self.places += 1;
        if self.places > MAX_PLACES || self.outer.len() >= MAX_DEPTH {
            return Schema::unknown("the type is too large or too deeply nested");
        }
        let report = self.run(place, Input::Ask);
        let mut schema = match report.request {
            None if cfg!(target_family = "wasm") => return Schema::unknown("this is a wasm build"),
            None if report.panicked => return Schema::unknown("its `Deserialize` panics"),
            None => Schema::unknown("its `Deserialize` reads nothing here"),
            Some(identity) => match self.outer.iter().rev().position(|&outer| outer == identity) {
                Some(index) => Schema::new(SchemaKind::Recursive { up: index + 1 }),
                None => {
                    self.outer.push(identity);
                    let schema = self.describe_request(place, identity, report.type_name);
                    self.outer.pop();
                    schema
                }
            },
        };
        schema.type_name = without_pointers(report.type_name).to_owned();
        self.try_values(place, &mut schema, report.request.map_or("", |(_, name)| name));
        schema
    }

    fn describe_request(&mut self, place: Place, identity: Identity, wanted: &str) -> Schema {
        let (request, type_name) = identity;
        if argument_of(type_name, &["Box"]).is_some_and(|inner| inner.starts_with("dyn ")) {
            return Schema::unknown("it is a trait object");
        }
        Schema::new(match request {
            Request::Scalar("bytes") => {
                let byte = Schema { example: Some("0".into()), ..Schema::new(SchemaKind::U8) };
                SchemaKind::List { element: Box::new(byte), unique: false }
            }
            Request::Scalar(name) => match scalar(name) {
                Some(kind) => kind,
                None => return Schema::unknown("its `Deserialize` ignores the value"),
            },
            Request::Identifier => SchemaKind::String,
            Request::UnitVariant => SchemaKind::Unit,
            Request::Entity => SchemaKind::Entity,
            Request::Option => {
                let mut content = self.describe(&|input| place(Input::Some(Box::new(input))));
                // serde passes no seed for the content, so its name comes from the option's.
                let inner = argument_of(type_name, &["Option"]).unwrap_or_default();
                content.type_name = without_pointers(inner).to_owned();
                SchemaKind::Option { content: Box::new(content) }
            }
            Request::List => SchemaKind::List {
                element: Box::new(self.describe(&|input| place(Input::List(vec![input])))),
                unique: [type_name, wanted]
                    .iter()
                    .any(|name| argument_of(name, &["BTreeSet", "HashSet", "IndexSet"]).is_some()),
            },
            Request::Tuple(len) => self.tuple(place, len),
            Request::Map => self.map(place),
            Request::Struct(names) => match self.adjacently_tagged(place, names, type_name) {
                Some(kind) => kind,
                None => self.fields(place, names),
            },
            Request::Enum(names) => self.variants(place, names),
            Request::Any => return self.any(place, type_name),
        })
    }

    /// Finds an example, and the probes that the type refuses.
    fn try_values(&mut self, place: Place, schema: &mut Schema, type_name: &'static str) {
        let mut panicked = false;
        let mut accepts = |value: &str| {
            let report = self.run(place, json(value));
            panicked |= report.panicked;
            report.outcome == Some(Ok(()))
        };
        for &probe in samples::probes(&schema.kind) {
            if accepts(probe) {
                schema.example.get_or_insert_with(|| probe.to_owned());
            } else {
                schema.refuses.push(probe.to_owned());
            }
        }
        let is_recursive = matches!(schema.kind, SchemaKind::Recursive { .. });
        if schema.example.is_none() {
            let mut candidates = samples::candidates(&schema.kind);
            candidates.extend(self.examples.get(type_name).filter(|_| is_recursive).cloned());
            schema.example = candidates.into_iter().find(|value| accepts(value));
        }
        if schema.example.is_none() && is_recursive {
            self.lacks_example = true;
        } else if schema.example.is_none() && !panicked {
            // Each panic prints a message, so the search ends at the first.
            let reports = self.pool().iter().map(|value| (value, self.run(place, json(value))));
            let mut reports = reports.take_while(|(_, report)| !report.panicked);
            let found = reports.find(|(_, report)| report.outcome == Some(Ok(())));
            schema.example = found.map(|(value, _)| value.clone());
        }
        // A variant's content has the enum's type name, but is not a value of the enum.
        if self.outer.last().is_some_and(|&(_, outer)| outer == type_name) && !is_recursive {
            schema.type_name.clear();
        } else if let Some(example) = &schema.example {
            self.examples.entry(type_name).or_insert_with(|| example.clone());
        }
    }

    fn tuple(&mut self, place: Place, len: usize) -> SchemaKind {
        let (mut elements, mut earlier) = (Vec::new(), Vec::new());
        while elements.len() < len && earlier.len() == elements.len() {
            let element =
                self.describe(&|input| place(Input::List([&earlier[..], &[input]].concat())));
            earlier.extend(element.example.as_deref().map(json));
            elements.push(element);
        }
        elements.resize(len, Schema::unknown("no value was found for an earlier element"));
        SchemaKind::Tuple { elements }
    }

    fn map(&mut self, place: Place) -> SchemaKind {
        let at_key = |input| place(Input::Object(vec![(input, Input::Ask)]));
        // A struct with a flattened field is read as a map whose keys are identifiers.
        if self.request(&at_key) == Some(Request::Identifier) {
            return self.unlisted_fields(place, &[]);
        }
        let key = self.describe(&at_key);
        let value = match &key.example {
            Some(key) => self.describe(&|input| place(Input::Object(vec![(json(key), input)]))),
            None => Schema::unknown("no value was found for the map's key"),
        };
        SchemaKind::Map { key: Box::new(key), value: Box::new(value) }
    }

    /// Groups serde's list of names by the field or variant that each stands for.
    pub fn group_aliases(&self, place: Place, names: &[&str]) -> Vec<(String, Vec<String>)> {
        let (mut groups, mut previous) = (Vec::<(String, Vec<String>)>::new(), None);
        for &listed in names {
            let member = self.run(place, name(listed)).member;
            match groups.last_mut() {
                Some((_, aliases)) if member.is_some() && member == previous => {
                    aliases.push(listed.to_owned());
                }
                _ => groups.push((listed.to_owned(), Vec::new())),
            }
            previous = member;
        }
        groups
    }

    fn fields(&mut self, place: Place, names: &[&str]) -> SchemaKind {
        let at_key = |input| place(Input::Object(vec![(input, Input::Ask)]));
        let mut fields = Vec::new();
        for (name, aliases) in self.group_aliases(&at_key, names) {
            let schema = self.describe(&|input| place(object(&name, input)));
            let mut field = SchemaField { name, aliases, optional: false, schema };
            if let (Some(example), false) = (&field.schema.example, field.aliases.is_empty()) {
                let twice = Input::Object(vec![(self::name(&field.name), json(example)); 2]);
                if let Some(Err(TraceError::DuplicateField(own))) = self.run(place, twice).visited {
                    promote(&mut field.name, &mut field.aliases, own);
                }
            }
            fields.push(field);
        }
        let is_derived =
            names.first().is_some_and(|first| self.run(&at_key, name(first)).member.is_some());
        self.find_optional(place, &mut fields, is_derived);
        SchemaKind::Struct { partial: false, fields }
    }

    /// serde reports only the first missing field, so this adds one field at a time.
    fn find_optional(&self, place: Place, fields: &mut [SchemaField], is_derived: bool) {
        let (mut given, mut required) = (Vec::new(), Vec::new());
        let is_complete = loop {
            let missing = match self.run(place, Input::Object(given.clone())).visited {
                Some(Ok(())) => break true,
                Some(Err(TraceError::MissingField(missing))) => missing,
                _ => break false,
            };
            let index = fields.iter().position(|field| field.names().any(|name| name == missing));
            let Some(index) = index.filter(|index| !required.contains(index)) else { break false };
            required.push(index);
            let field = &mut fields[index];
            promote(&mut field.name, &mut field.aliases, missing);
            let Some(example) = &field.schema.example else { break false };
            given.push((name(missing), json(example)));
        };
        for (index, field) in fields.iter_mut().enumerate() {
            // The derive looks for missing fields in order, and takes a missing option for `None`.
            let is_passed = required.last().is_some_and(|&last| index < last);
            let is_option = argument_of(&field.schema.type_name, &["Option"]).is_some();
            field.optional = !required.contains(&index)
                && (is_complete || (is_derived && (is_passed || is_option)));
        }
    }

    fn variants(&mut self, place: Place, names: &[&str]) -> SchemaKind {
        let mut variants = Vec::new();
        for (own, aliases) in self.group_aliases(&|input| place(variant(input, Input::Ask)), names)
        {
            let at_content = |input| place(variant(name(&own), input));
            let is_unit = self.request(&at_content) == Some(Request::UnitVariant);
            let content = (!is_unit).then(|| self.describe(&at_content));
            variants.push(SchemaVariant { name: own, aliases, doc: String::new(), content });
        }
        SchemaKind::Enum { tag: None, content: None, variants }
    }

    /// An adjacently tagged enum poses as a struct of its tag and its content. Unlike a real field,
    /// the content is buffered if it comes first, and is read as the whole type if it doesn't.
    fn adjacently_tagged(
        &mut self,
        place: Place,
        keys: &[&str],
        type_name: &str,
    ) -> Option<SchemaKind> {
        let &[tag, content] = keys else { return None };
        let Request::Enum(names) = self.request(&|input| place(object(tag, input)))? else {
            return None;
        };
        let tagged = |own: &str, input| {
            let entries = [(name(tag), variant(name(own), json("null"))), (name(content), input)];
            place(Input::Object(entries.into()))
        };
        let first = names.first()?;
        if self.run(&|input| tagged(first, input), Input::Ask).type_name != type_name {
            return None;
        }
        let at_name = |input| place(object(tag, variant(input, Input::Ask)));
        let mut variants = Vec::new();
        for (own, aliases) in self.group_aliases(&at_name, names) {
            let at_content = |input| tagged(&own, input);
            let is_unit = self.run(&at_content, Input::Ask).request == Some((Request::Any, "()"));
            let mut content = (!is_unit).then(|| self.describe(&at_content));
            if let Some(content) = &mut content {
                content.type_name.clear();
            }
            variants.push(SchemaVariant { name: own, aliases, doc: String::new(), content });
        }
        Some(SchemaKind::Enum { tag: Some(tag.into()), content: Some(content.into()), variants })
    }
}

/// Makes `own` the name, if it is among the aliases.
pub fn promote(name: &mut String, aliases: &mut [String], own: &str) {
    if let Some(alias) = aliases.iter_mut().find(|alias| *alias == own) {
        std::mem::swap(name, alias);
        aliases.sort_unstable();
    }
}

pub fn scalar(name: &str) -> Option<SchemaKind> {
    serde_json::from_value(serde_json::json!({"type": name})).ok()
}

/// Returns the `T` of `path::Generic<T>`, if `Generic` is one of `generics`.
fn argument_of<'a>(type_name: &'a str, generics: &[&str]) -> Option<&'a str> {
    let (path, rest) = type_name.split_once('<')?;
    let is_listed =
        path.starts_with(char::is_alphabetic) && generics.contains(&path.rsplit("::").next()?);
    rest.strip_suffix('>').filter(|_| is_listed)
}

fn without_pointers(type_name: &str) -> &str {
    argument_of(type_name, &["Box", "Arc", "Rc"]).map_or(type_name, without_pointers)
}
