//! The symbols that a file imports and exports. Unlike the facts, these cost a read of all their names.

use object::elf;
use serde::Serialize;

use crate::elf::{Dynamic, Image};
use crate::{Error, ReadAt};

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
pub struct DynamicSymbols {
    pub undefined: Vec<UndefinedSymbol>,
    pub defined: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct UndefinedSymbol {
    pub name: String,
    /// The loader lets a weak symbol stay undefined.
    pub is_weak: bool,
}

impl DynamicSymbols {
    /// Names come without versions. A file that is not dynamic has none.
    pub fn read(source: &(impl ReadAt + ?Sized)) -> Result<Self, Error> {
        let mut symbols = Self::default();
        let Some(image) = Image::read(&source)?.filter(|image| !image.is_debug_file()) else {
            return Ok(symbols);
        };
        let Some(dynamic) = Dynamic::read(&image)? else { return Ok(symbols) };
        let mut global = Vec::new();
        dynamic.scan_symbols(&image, |symbol| {
            if symbol.name != 0 && symbol.binding() != elf::STB_LOCAL {
                global.push(symbol);
            }
        })?;
        // In the order of their names, the string table is read once from front to back.
        global.sort_by_key(|symbol| symbol.name);
        let mut strings = dynamic.strings(&image);
        for symbol in global {
            let name = strings.text(symbol.name.into())?;
            if symbol.section == elf::SHN_UNDEF.0 {
                symbols.undefined.push(UndefinedSymbol { name, is_weak: symbol.binding() == elf::STB_WEAK });
            } else {
                symbols.defined.push(name);
            }
        }
        Ok(symbols)
    }
}

/// Whether the file imports one of `names`. It reads only the names of the imports, which are few.
pub(crate) fn imports_any(image: &Image, names: &[&str]) -> Result<bool, Error> {
    let Some(dynamic) = Dynamic::read(image)? else { return Ok(false) };
    let mut imports = Vec::new();
    let saw_all = dynamic.scan_symbols(image, |symbol| {
        imports.extend((symbol.section == elf::SHN_UNDEF.0).then_some(symbol.name));
    })?;
    imports.sort_unstable();
    let mut strings = dynamic.strings(image);
    for import in imports {
        let import = strings.bytes(import.into())?;
        if names.iter().any(|name| name.as_bytes() == import) {
            return Ok(true);
        }
    }
    Ok(!saw_all)
}
