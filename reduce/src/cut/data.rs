//! The differences between two JSON or TOML documents, value by value.

use std::collections::{HashMap, HashSet};
use std::fmt::Write;
use std::iter::Peekable;

use super::Format;
use super::diff::{self, Edit};
use super::lexer::{Dialect, Kind, Token, tokens};
use crate::Selection;

/// Deeper documents are compared as text.
const DEEPEST: usize = 128;

/// Scalars and keys stay as they were spelled, so that no number loses a digit.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Value {
    Scalar(String),
    /// The members of an array have empty keys.
    Group(Shape, Vec<(String, Value)>),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Shape {
    Array,
    Object,
}

/// A value that differs between two documents.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Difference {
    /// Where it is, as jq would write it: `.users[3].name`.
    pub path: String,
    /// Its text in the passing document, if it is there.
    pub passing: Option<String>,
    /// Its text in the failing document, if it is there.
    pub failing: Option<String>,
}

/// Both documents in one tree.
enum Merged {
    Same(Value),
    /// Edit `number` turns the first side into the second.
    Edit {
        number: usize,
        sides: [Option<Value>; 2],
    },
    /// A group that only one side has exists as long as any of its members does.
    Group {
        shape: Shape,
        members: Vec<(String, Merged)>,
        optional: bool,
    },
}

/// The edits that turn one document into another.
pub(crate) struct Edits {
    format: Format,
    root: Merged,
    pub(crate) differences: Vec<Difference>,
}

impl Edits {
    /// With `split`, an added or deleted group is an edit for each scalar in it, and not just one.
    pub(crate) fn new(format: Format, old: &[u8], new: &[u8], split: bool) -> Option<Self> {
        let (old, new) = (parse(format, old)?, parse(format, new)?);
        let mut merger = Merger {
            format,
            split,
            differences: Vec::new(),
        };
        let root = merger.merge("", Some(&old), Some(&new));
        Some(Self {
            format,
            root,
            differences: merger.differences,
        })
    }

    /// The old document with these edits, laid out afresh.
    pub(crate) fn apply(&self, applied: &Selection) -> Vec<u8> {
        let root = self
            .root
            .resolve(applied)
            .expect("both documents have a root");
        let mut text = String::new();
        if self.format == Format::Json {
            root.write(self.format, Some(0), &mut text);
            return (text + "\n").into_bytes();
        }
        // One inline table, which the `toml` crate then lays out in sections.
        root.write(self.format, None, &mut text);
        let table = text
            .parse()
            .ok()
            .and_then(|value: toml::Value| value.as_table().map(toml::Table::to_string));
        table.unwrap_or(text).into_bytes()
    }
}

impl Merged {
    fn resolve(&self, applied: &Selection) -> Option<Value> {
        match self {
            Self::Same(value) => Some(value.clone()),
            Self::Edit { number, sides } => sides[usize::from(applied.contains(*number))].clone(),
            Self::Group {
                shape,
                members,
                optional,
            } => {
                let members: Vec<_> = members
                    .iter()
                    .filter_map(|(key, member)| Some((key.clone(), member.resolve(applied)?)))
                    .collect();
                (!(*optional && members.is_empty())).then_some(Value::Group(*shape, members))
            }
        }
    }
}

struct Merger {
    format: Format,
    split: bool,
    differences: Vec<Difference>,
}

type Members = [(String, Value)];
/// A member's key, its step in a path, and its old and new value.
type Aligned<'a> = (&'a str, String, Option<&'a Value>, Option<&'a Value>);

impl Merger {
    fn merge(&mut self, path: &str, old: Option<&Value>, new: Option<&Value>) -> Merged {
        use Value::Group;
        let (shape, old_members, new_members): (_, &Members, &Members) = match (old, new) {
            (Some(old), Some(new)) if old == new => return Merged::Same(old.clone()),
            (Some(Group(shape, old)), Some(Group(other, new))) if shape == other => {
                (*shape, old, new)
            }
            (Some(Group(shape, old)), None) if self.split && !old.is_empty() => (*shape, old, &[]),
            (None, Some(Group(shape, new))) if self.split && !new.is_empty() => (*shape, &[], new),
            _ => return self.edit(path, old, new),
        };
        let aligned = match shape {
            Shape::Array => align_elements(old_members, new_members),
            Shape::Object => align_keys(old_members, new_members),
        };
        let members = aligned
            .into_iter()
            .map(|(key, step, old, new)| {
                (
                    key.to_owned(),
                    self.merge(&format!("{path}{step}"), old, new),
                )
            })
            .collect();
        Merged::Group {
            shape,
            members,
            optional: old.is_none() || new.is_none(),
        }
    }

    fn edit(&mut self, path: &str, old: Option<&Value>, new: Option<&Value>) -> Merged {
        let show = |value: &Value| {
            let mut text = String::new();
            value.write(self.format, None, &mut text);
            text
        };
        let path = if path.starts_with('.') {
            path.to_owned()
        } else {
            format!(".{path}")
        };
        self.differences.push(Difference {
            path,
            passing: old.map(show),
            failing: new.map(show),
        });
        Merged::Edit {
            number: self.differences.len() - 1,
            sides: [old.cloned(), new.cloned()],
        }
    }
}

fn align_keys<'a>(old: &'a Members, new: &'a Members) -> Vec<Aligned<'a>> {
    let step = |key: &str| match key.trim_matches('"') {
        name if !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || c == '_') => {
            format!(".{name}")
        }
        _ => format!(".{key}"),
    };
    let in_new: HashMap<_, _> = new.iter().map(|(key, value)| (key, value)).collect();
    let in_old: HashSet<_> = old.iter().map(|(key, _)| key).collect();
    let kept = old
        .iter()
        .map(|(key, value)| (&key[..], step(key), Some(value), in_new.get(key).copied()));
    let added = new.iter().filter(|(key, _)| !in_old.contains(key));
    kept.chain(added.map(|(key, value)| (&key[..], step(key), None, Some(value))))
        .collect()
}

/// Arrays of one length are compared by position, and others by a diff.
fn align_elements<'a>(old: &'a Members, new: &'a Members) -> Vec<Aligned<'a>> {
    let changed = if old.len() == new.len() {
        Vec::new()
    } else {
        diff::runs(old.iter(), new.iter())
    };
    let mut runs = Vec::new();
    let mut done = (0, 0);
    for run in changed {
        runs.push(Edit {
            old: done.0..run.old.start,
            new: done.1..run.new.start,
        });
        done = (run.old.end, run.new.end);
        runs.push(run);
    }
    runs.push(Edit {
        old: done.0..old.len(),
        new: done.1..new.len(),
    });
    let align = |edit: Edit| {
        let index = if edit.new.is_empty() {
            edit.old.start
        } else {
            edit.new.start
        };
        let value = |members: &'a Members| members.first().map(|(_, value)| value);
        (
            "",
            format!("[{index}]"),
            value(&old[edit.old]),
            value(&new[edit.new]),
        )
    };
    runs.into_iter()
        .flat_map(Edit::singles)
        .map(align)
        .collect()
}

impl Value {
    /// Writes on one line, or with `indent` a member to a line.
    fn write(&self, format: Format, indent: Option<usize>, out: &mut String) {
        let (shape, members) = match self {
            Self::Scalar(text) => return out.push_str(text),
            Self::Group(shape, members) => (*shape, members),
        };
        let new_line = |out: &mut String, indent: usize| {
            write!(out, "\n{:indent$}", "").expect("a string takes any text")
        };
        out.push(if shape == Shape::Array { '[' } else { '{' });
        for (index, (key, value)) in members.iter().enumerate() {
            if index > 0 {
                out.push_str(if indent.is_some() { "," } else { ", " });
            }
            if let Some(indent) = indent {
                new_line(out, indent + 2);
            }
            if shape == Shape::Object {
                out.push_str(key);
                out.push_str(if format == Format::Toml { " = " } else { ": " });
            }
            value.write(format, indent.map(|indent| indent + 2), out);
        }
        if let Some(indent) = indent.filter(|_| !members.is_empty()) {
            new_line(out, indent);
        }
        out.push(if shape == Shape::Array { ']' } else { '}' });
    }
}

fn parse(format: Format, text: &[u8]) -> Option<Value> {
    let text = str::from_utf8(super::without_bom(text))
        .ok()
        .filter(|text| format.accepts(text.as_bytes()))?;
    match format {
        Format::Json => {
            let significant =
                |(kind, span): &Token| !matches!(kind, Kind::Newline) && &text[span.clone()] != ":";
            read_json(
                text,
                &mut tokens(text.as_bytes(), Dialect::Json)
                    .filter(significant)
                    .peekable(),
                0,
            )
        }
        Format::Toml => Some(from_toml(&toml::Value::Table(text.parse().ok()?))),
        _ => None,
    }
}

/// Reads one value of valid JSON whose colons are left out.
fn read_json(
    text: &str,
    tokens: &mut Peekable<impl Iterator<Item = Token>>,
    depth: usize,
) -> Option<Value> {
    let (kind, mut span) = tokens.next().filter(|_| depth < DEEPEST)?;
    if kind == Kind::Atom {
        // A number comes in pieces: `-`, `1`, `.`, `5`.
        while let Some((_, more)) = tokens.next_if(|(kind, _)| *kind == Kind::Atom) {
            span.end = more.end;
        }
        return Some(Value::Scalar(text[span].to_owned()));
    }
    let shape = if &text[span] == "[" {
        Shape::Array
    } else {
        Shape::Object
    };
    let mut members = Vec::new();
    while tokens.next_if(|(kind, _)| *kind == Kind::Close).is_none() {
        let key = if shape == Shape::Object {
            &text[tokens.next()?.1]
        } else {
            ""
        };
        members.push((key.to_owned(), read_json(text, tokens, depth + 1)?));
        tokens.next_if(|(kind, _)| *kind == Kind::Comma);
    }
    Some(Value::Group(shape, members))
}

fn from_toml(value: &toml::Value) -> Value {
    // JSON's quoting is valid in TOML, and unlike TOML's own it never takes several lines.
    let quoted = |text: &str| {
        serde_json::Value::from(text)
            .to_string()
            .replace('\x7f', "\\u007f")
    };
    match value {
        toml::Value::Array(items) => Value::Group(
            Shape::Array,
            items
                .iter()
                .map(|item| (String::new(), from_toml(item)))
                .collect(),
        ),
        toml::Value::Table(table) => Value::Group(
            Shape::Object,
            table
                .iter()
                .map(|(key, value)| (quoted(key), from_toml(value)))
                .collect(),
        ),
        toml::Value::String(text) => Value::Scalar(quoted(text)),
        toml::Value::Datetime(time) => Value::Scalar(time.to_string()),
        scalar => Value::Scalar(scalar.to_string()),
    }
}
