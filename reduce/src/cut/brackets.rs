//! Units that brackets and separators mark out: list items, groups, and the members of data.

use std::ops::Range;

use super::flat::is_word;
use super::lexer::{Dialect, Kind, pairs, tokens};
use super::{Grain, Level, Shell};

/// The state of one list, or of the top level.
#[derive(Default)]
struct List {
    /// The item being read.
    item: Option<Range<usize>>,
    /// An item and the end of its comma, held until we know whether another follows.
    waiting: Option<(Range<usize>, usize)>,
}

impl List {
    fn extend(&mut self, span: &Range<usize>, depth: usize, level: &mut Level) {
        if let Some((item, _)) = self.waiting.take() {
            level.push(depth, item, true);
        }
        self.item.get_or_insert(span.clone()).end = span.end;
    }

    fn end(&mut self, depth: usize, level: &mut Level) {
        let with_comma = self.waiting.take().map(|(item, end)| item.start..end);
        if let Some(item) = self.item.take().or(with_comma) {
            level.push(depth, item, false);
        }
    }
}

/// Items between commas, or up to a semicolon, at each depth of brackets. In TOML the top level
/// holds one item to a line, and tables form a level above it.
pub(super) fn items(text: &[u8], dialect: Dialect, level: &mut Level) {
    let mut outer: Vec<List> = Vec::new();
    let mut list = List::default();
    let mut table_start = 0;
    let is_toml = dialect == Dialect::Toml;
    for (kind, span) in tokens(text, dialect) {
        let depth = outer.len() + usize::from(is_toml);
        // The root of JSON cannot go, so it is no item.
        let is_root = dialect == Dialect::Json && outer.is_empty();
        match kind {
            Kind::Open => {
                if is_toml && outer.is_empty() && list.item.is_none() {
                    level.push(0, table_start..span.start, false);
                    table_start = span.start;
                }
                if !is_root {
                    list.extend(&span, depth, level);
                }
                outer.push(std::mem::take(&mut list));
            }
            _ if is_root => {}
            Kind::Close => {
                list.end(depth, level);
                list = outer.pop().expect("the lexer balances brackets");
                if let Some(item) = &mut list.item {
                    item.end = span.end;
                }
                if dialect == Dialect::Plain
                    && text[span.start] == b'}'
                    && ends_line(&text[span.end..])
                {
                    list.end(depth - 1, level);
                }
            }
            Kind::Comma if list.item.is_some() => {
                list.waiting = list.item.take().map(|item| (item, span.end))
            }
            Kind::Newline if !(is_toml && outer.is_empty() && list.item.is_some()) => {}
            Kind::Semicolon | Kind::Newline => {
                list.extend(&span, depth, level);
                list.end(depth, level);
            }
            Kind::Comma | Kind::Atom => list.extend(&span, depth, level),
        }
    }
    list.end(usize::from(is_toml), level);
    if is_toml {
        level.push(0, table_start..text.len(), false);
    }
}

fn ends_line(rest: &[u8]) -> bool {
    rest.starts_with(b"\n") || rest.starts_with(b"\r\n")
}

/// For `f(x)`: the unit that leaves `x`.
pub(super) fn calls(text: &[u8]) -> Vec<Shell> {
    let call = |group: Range<usize>| {
        let name_len = text[..group.start]
            .iter()
            .rev()
            .take_while(|&&byte| is_word(byte))
            .count();
        (name_len > 0).then(|| {
            vec![
                group.start - name_len..group.start + 1,
                group.end - 1..group.end,
            ]
        })
    };
    pairs(text, Dialect::Plain).filter_map(call).collect()
}

/// For `(x)`: the unit that leaves `x`.
pub(super) fn brackets(text: &[u8]) -> Vec<Shell> {
    pairs(text, Dialect::Plain)
        .map(|group| vec![group.start..group.start + 1, group.end - 1..group.end])
        .collect()
}

/// For `f(x)`: the unit that leaves `f`.
pub(super) fn groups(text: &[u8]) -> Vec<Shell> {
    pairs(text, Dialect::Plain)
        .map(|group| vec![group])
        .collect()
}

pub(super) fn line_pairs(text: &[u8]) -> Vec<Shell> {
    let lines: Vec<_> = Grain::Lines.ranges(text).collect();
    let line_at = |offset| lines[lines.partition_point(|line| line.end <= offset)].clone();
    let mut shells: Vec<Shell> = pairs(text, Dialect::Plain)
        .map(|group| vec![line_at(group.start), line_at(group.end - 1)])
        .filter(|pair| pair[0] != pair[1])
        .collect();
    shells.dedup();
    shells
}

/// For `[x]` and `{"key": x}`: the unit that leaves `x`.
pub(super) fn json_shells(text: &[u8]) -> Vec<Shell> {
    struct Open {
        start: usize,
        value: Option<Range<usize>>,
        has_comma: bool,
    }
    let mut open: Vec<Open> = Vec::new();
    let mut shells = Vec::new();
    for (kind, mut span) in tokens(text, Dialect::Json) {
        if kind == Kind::Open {
            open.push(Open {
                start: span.start,
                value: None,
                has_comma: false,
            });
            continue;
        }
        if kind == Kind::Close {
            let closed = open.pop().expect("the lexer balances brackets");
            span.start = closed.start;
            if let Some(value) = closed.value.filter(|_| !closed.has_comma) {
                shells.push(vec![span.start..value.start, value.end..span.end]);
            }
        }
        let Some(parent) = open.last_mut() else {
            continue;
        };
        match kind {
            Kind::Newline => {}
            Kind::Comma => parent.has_comma = true,
            _ if text[span.start] == b':' => parent.value = None,
            _ => parent.value.get_or_insert(span.clone()).end = span.end,
        }
    }
    shells
}
