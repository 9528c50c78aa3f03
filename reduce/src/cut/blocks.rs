//! The tree of lines that brackets and indentation give in any language.
//!
//! A line belongs to the nearest line above it that is in fewer brackets, or in as many and
//! indented less. A line that closes a bracket, or reads like `end` or `</a>`, continues the block
//! that it closes.

use std::ops::Range;

use super::flat::{is_blank, is_word, run_of};
use super::lexer::{Dialect, Kind, tokens};
use super::{Grain, Level, Shell};

/// Words that continue the block above them when they are indented as it is.
const CONTINUATIONS: &[&str] = &[
    "catch", "done", "elif", "else", "elsif", "end", "esac", "except", "fi", "finally",
];
/// Longer blocks keep their indentation when their shell goes, since that costs a range a line.
const LONGEST_TO_DEDENT: usize = 4096;

struct Block {
    first_line: Range<usize>,
    /// Open brackets and indentation at its start.
    place: (usize, usize),
    /// The latest line that continued it.
    last_line: Option<Range<usize>>,
    body_indent: Option<usize>,
}

pub(super) fn nodes(text: &[u8], level: &mut Level) {
    walk(text, |block, depth, end| {
        level.push(depth, block.first_line.start..end, false)
    });
}

pub(super) fn shells(text: &[u8]) -> Vec<Shell> {
    let mut shells = Vec::new();
    walk(text, |block, _, end| {
        let Some(body_indent) = block.body_indent else {
            return;
        };
        let body = block.first_line.end..end;
        let mut shell = vec![block.first_line];
        shell.extend(block.last_line);
        if body.len() <= LONGEST_TO_DEDENT {
            for line in Grain::Lines
                .starts(&text[body.clone()])
                .map(|start| body.start + start)
            {
                let indent = run_of(&text[line..], is_blank);
                shell.push(line + block.place.1..line + indent.min(body_indent));
            }
        }
        shells.push(shell);
    });
    shells
}

/// Calls `found` with each block, its depth and its end, as it ends.
fn walk(text: &[u8], mut found: impl FnMut(Block, usize, usize)) {
    let mut tokens = tokens(text, Dialect::Plain).peekable();
    let mut open: Vec<Block> = Vec::new();
    let mut brackets = 0;
    for line in Grain::Lines.ranges(text) {
        let content = text[line.clone()].trim_ascii();
        let place = (brackets, run_of(&text[line.clone()], is_blank));
        let mut fewest = brackets;
        while let Some((kind, _)) = tokens.next_if(|(_, span)| span.start < line.end) {
            brackets += usize::from(kind == Kind::Open);
            brackets -= usize::from(kind == Kind::Close);
            fewest = fewest.min(brackets);
        }
        if content.is_empty() {
            continue;
        }
        let closes = fewest < place.0;
        let continues = |block: &Block| {
            block.place == place && continues(&text[block.first_line.clone()], content)
        };
        let is_over = |block: &mut Block| {
            if closes {
                block.place.0 > fewest
            } else {
                block.place >= place && !continues(block)
            }
        };
        while let Some(block) = open.pop_if(is_over) {
            found(block, open.len(), line.start);
        }
        match open.last_mut() {
            Some(block) if closes || block.place == place => block.last_line = Some(line),
            parent => {
                if let Some(parent) = parent {
                    parent.body_indent.get_or_insert(place.1);
                }
                open.push(Block {
                    first_line: line,
                    place,
                    last_line: None,
                    body_indent: None,
                });
            }
        }
    }
    while let Some(block) = open.pop() {
        found(block, open.len(), text.len());
    }
}

fn continues(first_line: &[u8], line: &[u8]) -> bool {
    let word = &line[..run_of(line, is_word)];
    line.starts_with(b"</")
        || (line == b"{" && first_line.trim_ascii().ends_with(b")"))
        || CONTINUATIONS.iter().any(|known| known.as_bytes() == word)
}
