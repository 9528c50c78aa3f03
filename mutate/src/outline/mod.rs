//! Which parts of a project an edit can have affected, so that other outcomes may be reused.
//!
//! The sources are cut into *items*, each known by a hash of its tokens and its place. An edit is then a
//! set of items that went and a set that came. It reaches further in two ways:
//!
//! - A function's body matters to the runs that entered it, which the caller records.
//! - Anything else matters to the items that mention its name, and so on from those. Names are not
//!   resolved, so two things of one name count as one.
//!
//! What can act without being named, such as a macro call that makes items, affects everything.

mod changes;
mod compile_time;
mod docs;
mod effects;
mod items;
#[cfg(test)]
mod tests;
mod words;

pub use changes::Impact;

use mergelens_instrument::Source;
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::ops::{Range, RangeInclusive};
use words::Words;

/// Names one text of one item, in one place.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct ItemId([u8; 12]);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
enum Kind {
    /// A type, a constant, a macro, an import, a signature.
    Declaration,
    /// A function's statements.
    Body,
    /// A test function, or the `mod` item of a file of tests.
    Test,
    /// A doc comment, or one block of code in it.
    Doc,
}

/// What can see an item.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
enum Side {
    Product,
    /// Test code that is compiled into the product's crate, which may then use it.
    Support,
    /// Test code that only other test code can use.
    Tests,
}

/// What must be known of an item once it is gone.
#[derive(Clone, Debug, Serialize, Deserialize)]
struct Summary {
    id: ItemId,
    kind: Kind,
    side: Side,
    /// Code that mentions one of these may act otherwise if this changes.
    names: Vec<String>,
    /// For an import that may bring in traits: stand-ins for the modules that then see them.
    scopes: Vec<String>,
    /// Whether it can act without being named.
    is_global: bool,
}

#[derive(Clone, Debug)]
struct Item {
    summary: Summary,
    mentions: Words,
    bytes: Range<usize>,
    lines: RangeInclusive<u32>,
}

/// Where a file stands in its crate.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum FileRole {
    /// It is part of a library or a program.
    Product,
    /// Likewise, but nothing records which of its functions are entered.
    Unprobed,
    /// Likewise, but it also runs inside the compiler or a build script.
    BuildTime,
    /// A module that only tests use.
    TestModule,
    /// The root of an integration test, an example or a benchmark.
    TestRoot,
}

/// The items of one file.
#[derive(Clone, Debug)]
pub struct FileOutline {
    items: Vec<Item>,
    compile_time: compile_time::Uses,
    text: blake3::Hash,
    /// Whether its code can tell the line numbers or the text of the sources.
    sees_text: bool,
    /// Whether it includes code, which we do not see.
    includes_code: bool,
    /// Likewise for documentation, whose examples can use what is public.
    includes_docs: bool,
}

impl FileOutline {
    /// `module_path` is the file's module, empty at a crate's root.
    pub fn new(source: &Source, path: &str, module_path: &str, role: FileRole) -> FileOutline {
        let text = source.text();
        let includes_rust =
            |call: &str| call.split(')').next().is_some_and(|it| it.contains(".rs"));
        let positional = ["line!(", "column!(", "Location::caller", ".location()"];
        let examples = docs::examples(source);
        FileOutline {
            items: items::of(source, path, module_path, role, &examples),
            compile_time: compile_time::Uses::of(source, &examples),
            text: blake3::hash(text.as_bytes()),
            sees_text: positional.iter().any(|call| text.contains(call))
                || ["include_str!", "include_bytes!"]
                    .iter()
                    .any(|name| text.split(name).skip(1).any(includes_rust)),
            includes_code: text.contains("include!"),
            includes_docs: text.rsplit("include_str!").skip(1).any(|before| {
                before
                    .trim_end_matches([' ', '=', '\r', '\n'])
                    .ends_with("doc")
            }),
        }
    }

    /// Whether it has test code that `later` lacks, or has in another form.
    pub fn loses_test_code(&self, later: Option<&FileOutline>) -> bool {
        let kept: HashSet<_> = (later.iter().flat_map(|it| &it.items))
            .map(|item| item.summary.id)
            .collect();
        let mut items = self.items.iter().map(|item| &item.summary);
        items.any(|item| item.side != Side::Product && !kept.contains(&item.id))
    }
}

/// The items of a whole project.
#[derive(Debug, Default)]
pub struct Outline {
    files: BTreeMap<String, FileOutline>,
    /// The test functions and the modules of tests, by name.
    tests: BTreeMap<String, Vec<ItemId>>,
    compile_time: Words,
}

/// As much of an [`Outline`] as a later one needs to be compared with.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct StoredOutline {
    items: Vec<Summary>,
    /// A hash of all the text, if some code can see it.
    visible_text: Option<[u8; 32]>,
}

impl Outline {
    /// From each file's, by its path.
    pub fn new(files: BTreeMap<String, FileOutline>) -> Outline {
        let mut outline = Outline {
            compile_time: compile_time::closure(files.values().map(|file| &file.compile_time)),
            files,
            ..Outline::default()
        };
        let mut tests: BTreeMap<String, Vec<ItemId>> = BTreeMap::new();
        for item in outline.summaries().filter(|it| it.kind == Kind::Test) {
            for name in &item.names {
                tests.entry(name.clone()).or_default().push(item.id);
            }
        }
        outline.tests = tests;
        outline
    }

    /// Whether the file is among those that it was made from.
    pub fn has_file(&self, path: &str) -> bool {
        self.files.contains_key(path)
    }

    /// The item that holds a byte of a file.
    pub fn item_at(&self, path: &str, offset: usize) -> Option<ItemId> {
        let items = self.files.get(path)?.items.iter();
        let around = items.filter(|it| it.summary.kind != Kind::Doc && it.bytes.contains(&offset));
        Some(around.min_by_key(|item| item.bytes.len())?.summary.id)
    }

    /// The items that the test of this name may be written in. A test that a macro makes has none.
    pub fn items_of_test(&self, name: &str) -> Vec<ItemId> {
        if let Some((path, line)) = docs::place_of_doctest(name) {
            let items = self.files.get(path).into_iter().flat_map(|it| &it.items);
            let around =
                items.filter(|it| it.summary.kind == Kind::Doc && it.lines.contains(&line));
            let narrowest = around.min_by_key(|item| item.lines.end() - item.lines.start());
            if let Some(item) = narrowest.filter(|_| !self.files[path].includes_docs) {
                return vec![item.summary.id];
            }
            // We have not seen its text, so it may name anything.
            let may_be_named = |it: &&Summary| match it.kind {
                Kind::Declaration => it.side != Side::Tests,
                kind => kind == Kind::Doc,
            };
            return Vec::from_iter(self.summaries().filter(may_be_named).map(|it| it.id));
        }
        let path = name.split(' ').next().unwrap_or(name);
        let named = path.split("::").filter_map(|part| self.tests.get(part));
        named.flatten().copied().collect()
    }

    /// These items, and every declaration that they may use.
    pub fn with_declarations(&self, items: &BTreeSet<ItemId>) -> BTreeSet<ItemId> {
        let mut found = items.clone();
        loop {
            let used = self.items().filter(|it| found.contains(&it.summary.id));
            let mentioned: HashSet<&String> = used.flat_map(|item| &item.mentions).collect();
            let before = found.len();
            let is_named = |item: &&Summary| item.names.iter().any(|it| mentioned.contains(it));
            found.extend(self.summaries().filter(is_named).map(|item| item.id));
            if found.len() == before {
                return found;
            }
        }
    }

    /// Whether the compiler may evaluate a `const fn` of this name.
    pub fn may_run_at_compile_time(&self, function: &str) -> bool {
        self.compile_time
            .contains(function.trim_start_matches("r#"))
    }

    /// The files that mention a name.
    pub fn files_mentioning(&self, name: &str) -> impl Iterator<Item = &str> {
        let mentions =
            move |file: &FileOutline| file.items.iter().any(|it| it.mentions.contains(name));
        let files = self.files.iter().filter(move |(_, file)| mentions(file));
        files.map(|(path, _)| path.as_str())
    }

    /// Whether the constant `name`, which holds this byte of a file, is surely used in no other file.
    pub fn is_used_only_at_home(&self, name: &str, path: &str, offset: usize) -> bool {
        let items = self.files.get(path).into_iter().flat_map(|it| &it.items);
        let mut around = items.filter(|it| it.bytes.contains(&offset));
        let is_public = around.any(|it| it.mentions.contains("pub"));
        let may_hide_a_use = |it: &FileOutline| it.includes_code || is_public && it.includes_docs;
        self.files_mentioning(name).eq([path]) && !self.files.values().any(may_hide_a_use)
    }

    /// What to keep for [`impact_since`](Self::impact_since).
    pub fn stored(&self) -> StoredOutline {
        StoredOutline {
            items: self.summaries().cloned().collect(),
            visible_text: self.visible_text(),
        }
    }

    fn visible_text(&self) -> Option<[u8; 32]> {
        self.files.values().any(|file| file.sees_text).then(|| {
            let mut all = blake3::Hasher::new();
            for file in self.files.values() {
                all.update(file.text.as_bytes());
            }
            all.finalize().into()
        })
    }

    fn items(&self) -> impl Iterator<Item = &Item> {
        self.files.values().flat_map(|file| &file.items)
    }

    fn summaries(&self) -> impl Iterator<Item = &Summary> {
        self.items().map(|item| &item.summary)
    }
}

/// A test's name without the line number that a doctest's has, which edits above it change.
pub fn without_line_number(test: &str) -> String {
    match docs::place_of_doctest(test) {
        Some((_, line)) => test.replace(&format!("(line {line})"), ""),
        None => test.to_owned(),
    }
}
