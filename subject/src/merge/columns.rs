//! Finds the cheapest way to write a window as columns, by dynamic programming.
//!
//! A column takes the next atom of one, two or all three files. What it costs, and which column
//! may follow which, is up to the strategy's [`Rules`].

use super::triple::{Counts, Triple, add};
use crate::diff::Id;

/// The most positions in a window that is searched: three files of 31 atoms.
const POSITION_LIMIT: usize = 32_768;

/// The files from which a column can take an atom. On a tie, the earlier shape wins.
pub(super) const SHAPES: [Counts; 7] = [
    [1, 1, 1],
    [1, 1, 0],
    [1, 0, 1],
    [0, 1, 1],
    [1, 0, 0],
    [0, 1, 0],
    [0, 0, 1],
];

/// Lower is better. Criteria are ranked by giving each a weight above all that lesser ones add up to.
pub(super) type Cost = i64;

/// A column's atom of the base, of ours and of theirs.
pub(super) type Cells = [Option<Id>; 3];

/// What a strategy thinks of each column.
pub(super) trait Rules {
    /// What must be remembered of the columns so far.
    type State: Copy + PartialEq + 'static;

    /// Every state. The first is that before any column.
    const STATES: &'static [Self::State];

    /// Offers each state that `column` can lead to from `state`, with the cost of that.
    /// On a tie, the earlier offer wins.
    fn follow(&self, state: Self::State, column: Cells, offer: impl FnMut(Self::State, Cost));

    /// Whether a cheapest list can pass through `position`. Saying no only saves time.
    fn may_visit(&self, _position: Counts) -> bool {
        true
    }
}

/// Whether `window` is small enough for [`cheapest`].
pub(super) fn is_searchable(window: Triple<'_, Id>) -> bool {
    let positions = window.lengths().map(|length| length + 1);
    positions.into_iter().fold(1, usize::saturating_mul) <= POSITION_LIMIT
}

/// Whether two cells hold the same atom.
pub(super) fn matches(left: Option<Id>, right: Option<Id>) -> bool {
    left.is_some() && left == right
}

/// The shapes of the cheapest list of columns that spells `window`.
pub(super) fn cheapest<R: Rules>(window: Triple<'_, Id>, rules: &R) -> Vec<Counts> {
    let end = window.lengths();
    let mut search = Search::<R>::new(window);
    for base in (0..=end[0]).rev() {
        for ours in (0..=end[1]).rev() {
            for theirs in (0..=end[2]).rev() {
                if rules.may_visit([base, ours, theirs]) {
                    search.solve([base, ours, theirs], rules);
                }
            }
        }
    }

    let mut shapes = Vec::new();
    let (mut position, mut state) = ([0; 3], 0);
    while position != end {
        let plans = search.plans(position).expect("a cheapest list is visited");
        let plan = plans[state].expect("the rules allow some list");
        shapes.push(SHAPES[plan.shape]);
        (position, state) = (add(position, SHAPES[plan.shape]), plan.state);
    }
    shapes
}

/// The best way to go on from a position and a state.
#[derive(Clone, Copy, Default)]
struct Plan {
    /// The cost of all the remaining columns.
    cost: Cost,
    /// The next column, as an index into `SHAPES`.
    shape: usize,
    /// The state after it, as an index into `Rules::STATES`.
    state: usize,
}

struct Search<'a, R> {
    window: Triple<'a, Id>,
    /// For each position that has been solved, where its plans start.
    solved: Vec<Option<u32>>,
    /// One entry for each state of each solved position; `None` at a dead end.
    plans: Vec<Option<Plan>>,
    rules: std::marker::PhantomData<R>,
}

impl<'a, R: Rules> Search<'a, R> {
    fn new(window: Triple<'a, Id>) -> Self {
        let positions = window.lengths().iter().map(|length| length + 1).product();
        Search {
            window,
            solved: vec![None; positions],
            plans: Vec::new(),
            rules: std::marker::PhantomData,
        }
    }

    fn index(&self, [base, ours, theirs]: Counts) -> usize {
        (base * (self.window.ours.len() + 1) + ours) * (self.window.theirs.len() + 1) + theirs
    }

    fn plans(&self, position: Counts) -> Option<&[Option<Plan>]> {
        let start = self.solved[self.index(position)]?;
        Some(&self.plans[start as usize..])
    }

    /// The column of that shape at `position`, unless a file that it needs is used up.
    fn column(&self, position: Counts, shape: Counts) -> Option<Cells> {
        let mut cells = [None; 3];
        for (file, atoms) in self.window.files().into_iter().enumerate() {
            if shape[file] == 1 {
                cells[file] = Some(*atoms.get(position[file])?);
            }
        }
        Some(cells)
    }

    /// Finds the plans for `position`, given those of all later positions.
    fn solve(&mut self, position: Counts, rules: &R) {
        let (start, index) = (self.plans.len(), self.index(position));
        let at_end = (position == self.window.lengths()).then(Plan::default);
        self.plans.extend(R::STATES.iter().map(|_| at_end));
        self.solved[index] = Some(start as u32);

        for (shape, &counts) in SHAPES.iter().enumerate() {
            let Some(column) = self.column(position, counts) else {
                continue;
            };
            let Some(next) = self.solved[self.index(add(position, counts))] else {
                continue;
            };
            let (later, here) = self.plans.split_at_mut(start);
            for (best, &state) in here.iter_mut().zip(R::STATES) {
                rules.follow(state, column, |state, cost| {
                    let state = R::STATES.iter().position(|&known| known == state);
                    let state = state.expect("`STATES` lists every state");
                    if let Some(rest) = later[next as usize + state] {
                        let cost = cost + rest.cost;
                        if best.is_none_or(|best| cost < best.cost) {
                            *best = Some(Plan { cost, shape, state });
                        }
                    }
                });
            }
        }
    }
}
