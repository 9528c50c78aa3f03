//! Telling test code from the code under test.

use std::ops::Range;
use std::path::Path;

use mergelens_instrument::syntax::is_test;
use syn::Item;
use syn::visit::{self, Visit};

use super::Grain;
use super::rust::{range, with_parsed};
use crate::Selection;

const TEST_FOLDERS: &[&str] = &["tests", "test", "__tests__", "testdata"];

/// Whether a whole file is test code. `read` gives another file of the project by its path.
///
/// Below `src`, a Rust file is test code only if its module is declared `#[cfg(test)]`: a library
/// may well have a module named `test`. Elsewhere the conventions of the common languages decide.
pub fn is_test_file(path: &Path, read: impl Fn(&Path) -> Option<Vec<u8>>) -> bool {
    let folders = || {
        path.parent()
            .into_iter()
            .flat_map(Path::iter)
            .filter_map(|name| name.to_str())
    };
    if path.extension().is_some_and(|extension| extension == "rs") {
        return folders()
            .take_while(|&name| name != "src")
            .any(|name| name == "tests")
            || path
                .with_extension("")
                .ancestors()
                .any(|module| is_test_module(module, &read));
    }
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    folders().any(|name| TEST_FOLDERS.contains(&name))
        || stem.starts_with("test_")
        || ["test", "tests", "conftest"].contains(&&*stem)
        || ["_test", "_spec", ".test", ".spec"]
            .iter()
            .any(|end| stem.ends_with(end))
        || path
            .extension()
            .is_some_and(|extension| extension == "snap")
}

fn is_test_module(module: &Path, read: impl Fn(&Path) -> Option<Vec<u8>>) -> bool {
    let (Some(folder), Some(name)) = (
        module.parent(),
        module.file_name().and_then(|name| name.to_str()),
    ) else {
        return false;
    };
    let declares =
        |item: &Item| matches!(item, Item::Mod(m) if m.ident == name && is_test(&m.attrs));
    [
        folder.with_extension("rs"),
        folder.join("mod.rs"),
        folder.join("lib.rs"),
        folder.join("main.rs"),
    ]
    .iter()
    .filter_map(|parent| read(parent))
    .any(|text| with_parsed(&text, |file| file.items.iter().any(declares)) == Some(true))
}

/// The bytes of a Rust file that are test items, and with `doctests` the examples in doc comments.
pub(super) fn regions(text: &[u8], doctests: bool) -> Selection {
    let items = with_parsed(text, |file| {
        let mut items = TestItems { found: Vec::new() };
        if is_test(&file.attrs) {
            items.found.push(0..text.len());
        }
        items.visit_file(file);
        items.found
    });
    let mut found = items.unwrap_or_default();
    let mut fenced = false;
    for line in Grain::Lines.ranges(text).filter(|_| doctests) {
        let content = text[line.clone()].trim_ascii();
        let doc = content
            .strip_prefix(b"///")
            .or(content.strip_prefix(b"//!"));
        let is_fence = doc.is_some_and(|doc| doc.trim_ascii().starts_with(b"```"));
        fenced &= doc.is_some();
        if fenced || is_fence {
            found.push(line);
        }
        fenced ^= is_fence;
    }
    Selection::from_unsorted(found)
}

struct TestItems {
    found: Vec<Range<usize>>,
}

/// Visitor methods for the kinds of item that can be test code.
macro_rules! test_items {
    ($($method:ident: $kind:ident,)*) => {$(
        fn $method(&mut self, node: &'ast syn::$kind) {
            if is_test(&node.attrs) {
                self.found.push(range(node));
            } else {
                visit::$method(self, node);
            }
        }
    )*};
}

impl<'ast> Visit<'ast> for TestItems {
    test_items! {
        visit_impl_item_fn: ImplItemFn,
        visit_item_const: ItemConst,
        visit_item_enum: ItemEnum,
        visit_item_extern_crate: ItemExternCrate,
        visit_item_fn: ItemFn,
        visit_item_impl: ItemImpl,
        visit_item_macro: ItemMacro,
        visit_item_mod: ItemMod,
        visit_item_static: ItemStatic,
        visit_item_struct: ItemStruct,
        visit_item_use: ItemUse,
    }
}
