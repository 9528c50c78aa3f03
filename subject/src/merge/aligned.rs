//! The `aligned` strategy: diff3's rule, on an alignment chosen for all three files at once.
//!
//! Where lines repeat, a side has several equally short diffs from the base. This strategy picks
//! the pair of diffs that conflicts least. That search is cubic, so it runs only in the small
//! windows between lines that are unique in every file.

use super::assemble::Assembler;
use super::chunk::Changed;
use super::classic;
use super::columns::{Cells, Cost, Rules, cheapest, is_searchable, matches};
use super::triple::{Counts, Triple, add};
use crate::diff::{Id, anchors};

// The criteria, weightiest first. A searchable window has fewer than 2^16 atoms.
const MATCH: Cost = -(1 << 48);
const CONFLICT: Cost = 1 << 32;
const ATOM_IN_CONFLICT: Cost = 1 << 16;
const STABLE_ATOM: Cost = -1;

pub(super) fn align(files: Triple<'_, Id>, assembler: &mut Assembler) {
    for_each_window(files, assembler, |window, assembler| {
        if is_searchable(window) {
            window.split(&stable_atoms(window), |segment| assembler.push(segment));
        } else {
            classic::align(window, assembler);
        }
    });
}

/// Cuts `files` at their anchors, and leaves to `resolve` the windows whose three versions differ.
/// In the others, every alignment gives the same merge.
pub(super) fn for_each_window(
    files: Triple<'_, Id>,
    assembler: &mut Assembler,
    resolve: impl Fn(Triple<'_, Id>, &mut Assembler),
) {
    files.split(&anchors(files.files()), |window| {
        match Changed::of(window) {
            Changed::Nobody => assembler.push(window),
            Changed::Ours | Changed::Theirs | Changed::Both => classic::align(window, assembler),
            Changed::Conflict => resolve(window, assembler),
        }
    });
}

/// The positions of the stable columns in the best alignment of `window`.
fn stable_atoms(window: Triple<'_, Id>) -> Vec<Counts> {
    let rules = FewestConflicts {
        ours: LongestPaths::new(window.base, window.ours),
        theirs: LongestPaths::new(window.base, window.theirs),
    };
    let mut stable = Vec::new();
    let (mut rest, mut position) = (window, [0; 3]);
    for shape in cheapest(window, &rules) {
        if Changed::of(rest.take(shape)) == Changed::Nobody {
            stable.push(position);
        }
        position = add(position, shape);
    }
    stable
}

struct FewestConflicts {
    ours: LongestPaths,
    theirs: LongestPaths,
}

impl Rules for FewestConflicts {
    /// Who changed the run of columns since the last stable one.
    type State = Changed;

    const STATES: &'static [Changed] = &[
        Changed::Nobody,
        Changed::Ours,
        Changed::Theirs,
        Changed::Both,
        Changed::Conflict,
    ];

    fn follow(&self, run: Changed, column: Cells, mut offer: impl FnMut(Changed, Cost)) {
        let [base, ours, theirs] = column;
        let kept = Cost::from(matches(base, ours)) + Cost::from(matches(base, theirs));
        let cost = kept * MATCH;
        let changed = Changed::between(base, ours, theirs);
        if changed == Changed::Nobody {
            return offer(changed, cost + STABLE_ATOM);
        }
        // A run is clean as long as one party made all of its changes.
        if changed != Changed::Conflict && (run == Changed::Nobody || run == changed) {
            offer(changed, cost);
        }
        let disputed = if ours == theirs {
            0
        } else {
            Cost::from(ours.is_some()) + Cost::from(theirs.is_some())
        };
        let cost = cost + disputed * ATOM_IN_CONFLICT;
        match run {
            Changed::Nobody => offer(Changed::Conflict, cost + CONFLICT),
            Changed::Conflict => offer(Changed::Conflict, cost),
            Changed::Ours | Changed::Theirs | Changed::Both => {}
        }
    }

    /// Matches count most, so the best alignment holds a longest matching for each side.
    fn may_visit(&self, [base, ours, theirs]: Counts) -> bool {
        self.ours.pass_through(base, ours) && self.theirs.pass_through(base, theirs)
    }
}

/// The pairs of positions at which the base and one side can be cut without losing a match.
struct LongestPaths {
    width: usize,
    passable: Vec<bool>,
}

impl LongestPaths {
    fn new(base: &[Id], side: &[Id]) -> Self {
        let before = common_lengths(base.iter(), side.iter());
        let after = common_lengths(base.iter().rev(), side.iter().rev());
        let longest = before[before.len() - 1];
        let totals = before.iter().zip(after.iter().rev());
        LongestPaths {
            width: side.len() + 1,
            passable: totals.map(|(a, b)| a + b == longest).collect(),
        }
    }

    fn pass_through(&self, base: usize, side: usize) -> bool {
        self.passable[base * self.width + side]
    }
}

/// The length of a longest common subsequence for each pair of prefixes, row by row.
fn common_lengths<'a>(
    base: impl Iterator<Item = &'a Id>,
    side: impl ExactSizeIterator<Item = &'a Id> + Clone,
) -> Vec<usize> {
    let width = side.len() + 1;
    let mut table = vec![0; width];
    for base_atom in base {
        table.push(0);
        for side_atom in side.clone() {
            let (left, above) = (table.len() - 1, table.len() - width);
            table.push(if base_atom == side_atom {
                table[above - 1] + 1
            } else {
                table[left].max(table[above])
            });
        }
    }
    table
}
