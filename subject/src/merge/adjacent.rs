//! The `adjacent` strategy: the three-way rule, column by column.
//!
//! diff3 wants an unchanged line between the two sides' edits. Here they may touch, provided that
//! their order is certain: neighbouring columns must have atoms of one file, which fixes it.

use super::aligned::for_each_window;
use super::assemble::Assembler;
use super::chunk::Changed;
use super::classic;
use super::columns::{Cells, Cost, Rules, SHAPES, cheapest, is_searchable, matches};
use super::triple::{Counts, Triple};
use crate::diff::Id;

// The criteria, weightiest first. A searchable window has fewer than 2^16 atoms.
const EQUAL_PAIR: Cost = -(1 << 32);
const COLUMN: Cost = 1 << 16;
const CONFLICT: Cost = 1;

pub(super) fn align(files: Triple<'_, Id>, assembler: &mut Assembler) {
    for_each_window(files, assembler, |window, assembler| {
        if is_searchable(window) {
            push_columns(window, assembler);
            return;
        }
        window.split(&classic::stable_atoms(window), |segment| {
            if Changed::of(segment) == Changed::Conflict && is_searchable(segment) {
                push_columns(segment, assembler);
            } else {
                assembler.push(segment);
            }
        });
    });
}

fn push_columns(mut window: Triple<'_, Id>, assembler: &mut Assembler) {
    for shape in cheapest(window, &MostEqualPairs) {
        assembler.push(window.take(shape));
    }
}

struct MostEqualPairs;

impl Rules for MostEqualPairs {
    /// The shape of the last column. Before a window comes a stable atom or nothing, and any
    /// column can follow either.
    type State = Counts;

    const STATES: &'static [Counts] = &SHAPES;

    fn follow(&self, last: Counts, column: Cells, mut offer: impl FnMut(Counts, Cost)) {
        let shape = column.map(|cell| usize::from(cell.is_some()));
        if last.into_iter().zip(shape).any(|pair| pair == (1, 1)) {
            let [base, ours, theirs] = column;
            let pairs = [(base, ours), (base, theirs), (ours, theirs)];
            let equal: Cost = pairs.map(|(a, b)| Cost::from(matches(a, b))).iter().sum();
            let conflicts = Cost::from(Changed::between(base, ours, theirs) == Changed::Conflict);
            offer(shape, equal * EQUAL_PAIR + COLUMN + conflicts * CONFLICT);
        }
    }
}
