//! The edits between two texts.

use std::hash::Hash;
use std::ops::Range;

use imara_diff::{Algorithm, Diff, InternedInput, Interner};

use super::Grain;

/// Replaces a range of the old sequence with a range of the new one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Edit {
    pub(crate) old: Range<usize>,
    pub(crate) new: Range<usize>,
}

/// The runs of items that differ, in order.
pub(super) fn runs<T: Hash + Eq>(
    old: impl Iterator<Item = T>,
    new: impl Iterator<Item = T>,
) -> Vec<Edit> {
    let mut input = InternedInput {
        before: Vec::new(),
        after: Vec::new(),
        interner: Interner::new(0),
    };
    input.update_before(old);
    input.update_after(new);
    let mut diff = Diff::compute(Algorithm::Myers, &input);
    diff.postprocess_no_heuristic(&input);
    let widen = |range: Range<u32>| range.start as usize..range.end as usize;
    diff.hunks()
        .map(|hunk| Edit {
            old: widen(hunk.before),
            new: widen(hunk.after),
        })
        .collect()
}

impl Edit {
    /// Edits of one item each: replacements as far as both sides go, then deletions or insertions.
    pub(super) fn singles(self) -> impl Iterator<Item = Edit> {
        let nth = |side: &Range<usize>, n: usize| {
            (side.start + n).min(side.end)..(side.start + n + 1).min(side.end)
        };
        (0..self.old.len().max(self.new.len())).map(move |n| Edit {
            old: nth(&self.old, n),
            new: nth(&self.new, n),
        })
    }
}

/// Edits over bytes that each replace, delete or insert one unit.
pub(crate) fn edits(old: &[u8], new: &[u8], grain: Grain) -> Vec<Edit> {
    // Lines that both texts begin or end with take no part, which spares cutting them finely.
    fn lines(text: &[u8]) -> impl DoubleEndedIterator<Item = &[u8]> {
        text.split_inclusive(|&byte| byte == b'\n')
    }
    let shared = |(a, b): (&[u8], &[u8])| (a == b).then_some(a.len());
    let head: usize = lines(old).zip(lines(new)).map_while(shared).sum();
    let tail: usize = lines(&old[head..])
        .rev()
        .zip(lines(&new[head..]).rev())
        .map_while(shared)
        .sum();
    let bounds = |text: &[u8]| -> Vec<usize> {
        let end = text.len() - tail;
        grain
            .starts(&text[head..end])
            .map(|start| head + start)
            .chain([end])
            .collect()
    };
    let (old_bounds, new_bounds) = (bounds(old), bounds(new));
    let changed = runs(
        old_bounds.windows(2).map(|pair| &old[pair[0]..pair[1]]),
        new_bounds.windows(2).map(|pair| &new[pair[0]..pair[1]]),
    );
    let in_bytes = |edit: Edit| Edit {
        old: old_bounds[edit.old.start]..old_bounds[edit.old.end],
        new: new_bounds[edit.new.start]..new_bounds[edit.new.end],
    };
    changed
        .into_iter()
        .flat_map(Edit::singles)
        .map(in_bytes)
        .collect()
}

/// `old` with some of its edits, which must come in order.
pub(crate) fn apply<'a>(
    old: &[u8],
    new: &[u8],
    edits: impl IntoIterator<Item = &'a Edit>,
) -> Vec<u8> {
    let mut text = Vec::with_capacity(old.len());
    let mut done = 0;
    for edit in edits {
        text.extend_from_slice(&old[done..edit.old.start]);
        text.extend_from_slice(&new[edit.new.clone()]);
        done = edit.old.end;
    }
    text.extend_from_slice(&old[done..]);
    text
}
