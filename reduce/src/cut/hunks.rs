//! The hunks between two versions of a file, with test code kept apart from the rest.

use std::collections::BTreeSet;
use std::ops::Range;

use super::diff::{self, Edit};
use super::flat::is_word;
use super::{Grain, test_code};
use crate::Selection;

/// Which lines of a file are test code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum TestCode {
    /// None.
    Nowhere,
    /// Those of Rust items under `#[test]` or `#[cfg(test)]`.
    RustItems,
    /// Those, and the examples in doc comments.
    RustItemsAndDoctests,
}

/// A run of changed lines, with no unchanged line in it.
#[derive(Clone, Debug)]
pub struct Hunk {
    /// The old lines that it takes out, counted from 0.
    pub old_lines: Range<usize>,
    /// The new lines that it puts in, counted from 0.
    pub new_lines: Range<usize>,
    /// Whether its lines are test code. No hunk has both kinds.
    pub is_test: bool,
    bytes: Edit,
}

/// Two versions of a file, and any mix of them.
#[derive(Clone, Debug)]
pub struct FileDiff {
    old: Vec<u8>,
    new: Vec<u8>,
    hunks: Vec<Hunk>,
}

struct Lines<'a> {
    /// Where each starts, and then the end of the text.
    bounds: Vec<usize>,
    /// Each line, and whether it is test code. Lines of different kinds never match in the diff,
    /// so that a test's `}` is not taken for a function's.
    lines: Vec<(&'a [u8], bool)>,
}

impl<'a> Lines<'a> {
    fn new(text: &'a [u8], tests: TestCode) -> Self {
        let regions = match tests {
            TestCode::Nowhere => Selection::default(),
            _ => test_code::regions(text, tests == TestCode::RustItemsAndDoctests),
        };
        let classify = |line: Range<usize>| {
            let content = &text[line.clone()];
            let indent = content.len() - content.trim_ascii_start().len();
            (
                content,
                regions.contains((line.start + indent).min(line.end - 1)),
            )
        };
        Self {
            bounds: Grain::Lines.starts(text).chain([text.len()]).collect(),
            lines: Grain::Lines.ranges(text).map(classify).collect(),
        }
    }

    /// Takes the lines of one kind from the front of `rest`.
    fn take(&self, rest: &mut Range<usize>, is_test: bool) -> Range<usize> {
        let count = self.lines[rest.clone()]
            .iter()
            .take_while(|line| line.1 == is_test)
            .count();
        rest.start += count;
        rest.start - count..rest.start
    }

    fn bytes(&self, lines: &Range<usize>) -> Range<usize> {
        self.bounds[lines.start]..self.bounds[lines.end]
    }
}

impl FileDiff {
    /// Compares by lines.
    pub fn new(old: Vec<u8>, new: Vec<u8>, tests: TestCode) -> Self {
        let (before, after) = (Lines::new(&old, tests), Lines::new(&new, tests));
        let mut hunks = Vec::new();
        for mut rest in diff::runs(before.lines.iter(), after.lines.iter()) {
            let starts_with_test =
                |lines: &[(&[u8], bool)]| lines.first().is_some_and(|line| line.1);
            let mut is_test = starts_with_test(&before.lines[rest.old.clone()])
                || starts_with_test(&after.lines[rest.new.clone()]);
            while !(rest.old.is_empty() && rest.new.is_empty()) {
                let (old_lines, new_lines) = (
                    before.take(&mut rest.old, is_test),
                    after.take(&mut rest.new, is_test),
                );
                if !(old_lines.is_empty() && new_lines.is_empty()) {
                    let bytes = Edit {
                        old: before.bytes(&old_lines),
                        new: after.bytes(&new_lines),
                    };
                    hunks.push(Hunk {
                        old_lines,
                        new_lines,
                        is_test,
                        bytes,
                    });
                }
                is_test = !is_test;
            }
        }
        Self { old, new, hunks }
    }

    /// The hunks, in the order of the file.
    pub fn hunks(&self) -> &[Hunk] {
        &self.hunks
    }

    /// The old version with the hunks whose index is `chosen`.
    pub fn apply(&self, chosen: impl Fn(usize) -> bool) -> Vec<u8> {
        let hunks = self
            .hunks
            .iter()
            .enumerate()
            .filter(|(index, _)| chosen(*index));
        diff::apply(&self.old, &self.new, hunks.map(|(_, hunk)| &hunk.bytes))
    }

    /// The words in a hunk. Hunks that share a rare one may only build together.
    pub fn words(&self, hunk: &Hunk) -> BTreeSet<&[u8]> {
        [
            &self.old[hunk.bytes.old.clone()],
            &self.new[hunk.bytes.new.clone()],
        ]
        .into_iter()
        .flat_map(|side| side.split(|&byte| !is_word(byte)))
        .filter(|word| !word.is_empty())
        .collect()
    }
}
