//! Just enough lexing to find brackets and separators outside strings, in any language.

use std::ops::Range;

use super::Marks;
use super::flat::{is_word, run_of};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Dialect {
    Plain,
    Json,
    Toml,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Open,
    Close,
    Comma,
    Semicolon,
    Newline,
    /// A word, a string or any other character.
    Atom,
}

pub(super) type Token = (Kind, Range<usize>);

/// Brackets nested deeper than this are taken for ordinary characters.
const DEEPEST: usize = 1 << 16;
/// How many unclosed brackets a closing one may skip to find its partner.
const REACH: usize = 4;
/// In an unknown language a quote may be no string at all, so its end is sought only this far.
const LONGEST_PLAIN_STRING: usize = 4096;

/// The tokens other than blanks and TOML comments. Brackets are balanced: one without a partner is
/// an atom.
pub(super) fn tokens(text: &[u8], dialect: Dialect) -> impl Iterator<Item = Token> {
    let paired = Marks::new(
        text.len(),
        pairs(text, dialect).flat_map(|pair| [pair.start, pair.end - 1]),
    );
    raw_tokens(text, dialect).map(move |(kind, span)| match kind {
        Kind::Open | Kind::Close if !paired.contains(span.start) => (Kind::Atom, span),
        _ => (kind, span),
    })
}

/// Each bracketed group with its brackets, inner ones before outer ones.
pub(super) fn pairs(text: &[u8], dialect: Dialect) -> impl Iterator<Item = Range<usize>> {
    let mut open: Vec<usize> = Vec::new();
    raw_tokens(text, dialect).filter_map(move |(kind, span)| {
        if kind == Kind::Open && open.len() < DEEPEST {
            open.push(span.start);
        } else if kind == Kind::Close {
            let fits = |&at: &usize| matches!(&[text[at], text[span.start]], b"()" | b"[]" | b"{}");
            let skipped = open.iter().rev().take(REACH).position(fits)?;
            open.truncate(open.len() - skipped);
            return Some(open.pop()?..span.end);
        }
        None
    })
}

fn raw_tokens(text: &[u8], dialect: Dialect) -> impl Iterator<Item = Token> {
    let mut at = text.len() - super::without_bom(text).len();
    std::iter::from_fn(move || {
        at += run_of(&text[at..], |byte| matches!(byte, b' ' | b'\t' | b'\r'));
        if dialect == Dialect::Toml && text.get(at) == Some(&b'#') {
            at += run_of(&text[at..], |byte| byte != b'\n');
        }
        let rest = &text[at..];
        let (kind, len) = match *rest.first()? {
            b'(' | b'[' | b'{' => (Kind::Open, 1),
            b')' | b']' | b'}' => (Kind::Close, 1),
            b',' => (Kind::Comma, 1),
            b';' => (Kind::Semicolon, 1),
            b'\n' => (Kind::Newline, 1),
            b'"' | b'\'' => (Kind::Atom, string_len(rest, dialect).unwrap_or(1)),
            _ => (Kind::Atom, run_of(rest, is_word).max(1)),
        };
        at += len;
        Some((kind, at - len..at))
    })
}

/// The length of the string that `text` starts with, if it is one.
fn string_len(text: &[u8], dialect: Dialect) -> Option<usize> {
    let quote = text[0];
    let width = if dialect == Dialect::Toml && text.starts_with(&[quote; 3]) {
        3
    } else {
        1
    };
    let has_escapes = dialect != Dialect::Toml || quote == b'"';
    let limit = match (dialect, quote) {
        // Anything longer than '\n' may be an apostrophe or a lifetime.
        (Dialect::Plain, b'\'') => 4,
        (Dialect::Plain, _) => LONGEST_PLAIN_STRING,
        _ => usize::MAX,
    };
    let mut at = width;
    while at < limit {
        match *text.get(at)? {
            b'\\' if has_escapes => at += 2,
            b'\n' if width == 1 => return None,
            byte if byte == quote && width == 1 => return Some(at + 1),
            // A long string may end in up to two quotes of its own.
            _ if width == 3 && text[at..].starts_with(&[quote; 3]) => {
                return Some(at + run_of(&text[at..], |byte| byte == quote));
            }
            _ => at += 1,
        }
    }
    None
}
