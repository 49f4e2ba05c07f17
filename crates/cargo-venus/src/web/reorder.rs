//! Puts a wasm file's functions in the order of their names, which makes the download smaller.
//!
//! gzip finds only the repeats that lie within 32 KB. The copies of a generic function are nearly the
//! same, but wasm-bindgen orders functions by size, which scatters them.

use std::collections::HashMap;
use std::convert::Infallible;

use anyhow::Result;
use wasm_encoder::reencode::{Error, Reencode};
use wasm_encoder::{CodeSection, FunctionSection, Module};
use wasmparser::{
    CodeSectionReader, CustomSectionReader, FunctionSectionReader, KnownCustom, Name, Parser,
    Payload, TypeRef,
};

/// Returns the same program with its functions in order, and without their names.
pub fn by_name(wasm: &[u8]) -> Result<Vec<u8>> {
    let (mut imported, mut sizes, mut names) = (0, Vec::new(), HashMap::new());
    for payload in Parser::new(0).parse_all(wasm) {
        match payload? {
            Payload::ImportSection(section) => {
                for import in section.into_imports() {
                    imported += u32::from(matches!(import?.ty, TypeRef::Func(_)));
                }
            }
            Payload::CodeSectionEntry(body) => sizes.push(body.range().len()),
            Payload::CustomSection(section) => read_names(&section, &mut names)?,
            _ => {}
        }
    }
    // Imported functions have the first indices, and keep them.
    let index_of = |position: usize| imported + position as u32;
    let mut order = Vec::from_iter(0..sizes.len());
    order.sort_by_key(|&position| (names.get(&index_of(position)), sizes[position]));
    let indices = order.iter().enumerate().map(|(new, &old)| (index_of(old), index_of(new)));

    let mut module = Module::new();
    let mut reorder = Reorder { indices: indices.collect(), order };
    reorder.parse_core_module(&mut module, Parser::new(0), wasm)?;
    Ok(module.finish())
}

/// Adds the functions' names, without the hash that tells the copies of a generic function apart.
fn read_names<'a>(
    section: &CustomSectionReader<'a>,
    names: &mut HashMap<u32, &'a str>,
) -> Result<()> {
    let KnownCustom::Name(parts) = section.as_known() else { return Ok(()) };
    for part in parts {
        let Name::Function(functions) = part? else { continue };
        for function in functions {
            let wasmparser::Naming { index, name } = function?;
            names.insert(index, name.rsplit_once("::h").map_or(name, |(path, _)| path));
        }
    }
    Ok(())
}

struct Reorder {
    /// The functions' old positions in the code section, in their new order.
    order: Vec<usize>,
    /// Each function's new index, by its old one.
    indices: HashMap<u32, u32>,
}

impl Reencode for Reorder {
    type Error = Infallible;

    fn function_index(&mut self, old: u32) -> Result<u32, Error> {
        Ok(self.indices.get(&old).copied().unwrap_or(old))
    }

    fn parse_function_section(
        &mut self,
        functions: &mut FunctionSection,
        section: FunctionSectionReader,
    ) -> Result<(), Error> {
        let types = section.into_iter().collect::<Result<Vec<_>, _>>()?;
        for &position in &self.order {
            functions.function(types[position]);
        }
        Ok(())
    }

    fn parse_code_section(
        &mut self,
        code: &mut CodeSection,
        section: CodeSectionReader,
    ) -> Result<(), Error> {
        let bodies = section.into_iter().collect::<Result<Vec<_>, _>>()?;
        for position in self.order.clone() {
            self.parse_function_body(code, bodies[position].clone())?;
        }
        Ok(())
    }

    fn parse_custom_section(
        &mut self,
        module: &mut Module,
        section: CustomSectionReader,
    ) -> Result<(), Error> {
        if section.name() != "name" {
            module.section(&self.custom_section(section)?);
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use wasm_encoder::{
        EntityType, ExportKind, ExportSection, Function, ImportSection, NameMap, NameSection,
        TypeSection, ValType,
    };

    use super::*;

    /// The exported function "c" calls "a", which calls "b", which calls an import.
    fn program(order: [&str; 3]) -> Module {
        let index = |name| order.iter().position(|own| *own == name).map_or(0, |at| at as u32 + 1);
        let (mut types, mut functions) = (TypeSection::new(), FunctionSection::new());
        types.ty().function([], []);
        types.ty().function([ValType::I32], []);
        let mut code = CodeSection::new();
        for name in order {
            let callee = [("c", "a"), ("a", "b")].into_iter().find(|call| call.0 == name);
            let mut body = Function::new([]);
            body.instructions().call(callee.map_or(0, |call| index(call.1))).end();
            functions.function(u32::from(name == "c"));
            code.function(&body);
        }
        let mut module = Module::new();
        module
            .section(&types)
            .section(ImportSection::new().import("page", "log", EntityType::Function(0)))
            .section(&functions)
            .section(ExportSection::new().export("main", ExportKind::Func, index("c")))
            .section(&code);
        module
    }

    #[test]
    fn calls_types_and_exports_follow_their_functions() {
        let order = ["c", "a", "b"];
        let (mut scattered, mut names, mut section) =
            (program(order), NameMap::new(), NameSection::new());
        for (index, name) in (1..).zip(order) {
            names.append(index, name);
        }
        section.functions(&names);
        scattered.section(&section);
        assert_eq!(by_name(scattered.as_slice()).unwrap(), program(["a", "b", "c"]).finish());
    }
}
