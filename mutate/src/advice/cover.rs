//! The fewest tests that hit every row of a kill matrix.
//!
//! The problem is NP-hard. A greedy choice gives a first answer, and branch and bound then improves it
//! or proves it best. The search is bounded by a count of work, so that its answer repeats.

use fixedbitset::FixedBitSet;
use mergelens_coverage_data::TestId;
use std::cmp::Reverse;
use std::collections::{BTreeMap, HashSet};

/// About how many entries of the matrix the search may look at.
const WORK: usize = 20_000_000;
/// How many tests it may choose, one inside another, beyond those that it cannot do without.
const DEPTH: usize = 1000;

/// The tests, in order, and whether they are proven fewest. `rows` come shortest first.
pub(super) fn smallest(rows: &[&[TestId]]) -> (Vec<TestId>, bool) {
    within(rows, WORK)
}

fn within(rows: &[&[TestId]], work: usize) -> (Vec<TestId>, bool) {
    let (alone, shared): (Vec<&[TestId]>, Vec<_>) = rows.iter().partition(|row| row.len() == 1);
    let mut chosen: Vec<TestId> = alone.concat();
    chosen.sort();
    chosen.dedup();
    let is_open = |row: &&[TestId]| row.iter().all(|test| chosen.binary_search(test).is_err());
    let rows: Vec<_> = shared.into_iter().filter(is_open).collect();

    let mut hits: BTreeMap<TestId, FixedBitSet> = BTreeMap::new();
    for (number, row) in rows.iter().enumerate() {
        for &test in *row {
            let empty = || FixedBitSet::with_capacity(rows.len());
            hits.entry(test).or_insert_with(empty).insert(number);
        }
    }
    // Of tests that hit the same rows, one is enough.
    let mut seen = HashSet::new();
    let (tests, columns): (Vec<TestId>, Vec<&FixedBitSet>) =
        hits.iter().filter(|(_, hit)| seen.insert(*hit)).unzip();
    let columns_of = |row: &&[TestId]| {
        let found = row.iter().filter_map(|test| tests.binary_search(test).ok());
        found.collect()
    };
    let mut open = FixedBitSet::with_capacity(rows.len());
    open.insert_range(..);
    let mut search = Search {
        best: greedy(&columns, &open),
        rows: rows.iter().map(columns_of).collect(),
        columns,
        path: Vec::new(),
        work,
    };
    let is_proven = search.improve(&open).is_some();
    chosen.extend(search.best.iter().map(|&column| tests[column]));
    chosen.sort();
    (chosen, is_proven)
}

/// Takes the column that hits most until all rows are hit, then drops those that later ones made spare.
fn greedy(columns: &[&FixedBitSet], all: &FixedBitSet) -> Vec<usize> {
    let (mut open, mut chosen) = (all.clone(), Vec::new());
    while let Some(best) = (0..columns.len())
        .min_by_key(|&column| Reverse(columns[column].intersection_count(&open)))
        .filter(|&best| !columns[best].is_disjoint(&open))
    {
        open.difference_with(columns[best]);
        chosen.push(best);
    }
    let mut hits = vec![0_u32; all.len()];
    for row in chosen.iter().flat_map(|&column| columns[column].ones()) {
        hits[row] += 1;
    }
    chosen.retain(|&column| {
        let is_needed = columns[column].ones().any(|row| hits[row] == 1);
        if !is_needed {
            columns[column].ones().for_each(|row| hits[row] -= 1);
        }
        is_needed
    });
    chosen
}

struct Search<'a> {
    /// For each column, the rows that it hits.
    columns: Vec<&'a FixedBitSet>,
    /// For each row, the columns that hit it.
    rows: Vec<Vec<usize>>,
    path: Vec<usize>,
    best: Vec<usize>,
    work: usize,
}

impl Search<'_> {
    /// Tries every way to hit the `open` rows that could beat the best. None if it had to give up.
    fn improve(&mut self, open: &FixedBitSet) -> Option<()> {
        if self.path.len() + self.at_least(open)? >= self.best.len() {
            return Some(());
        }
        let Some(row) = open.minimum() else {
            self.best = self.path.clone();
            return Some(());
        };
        (self.path.len() < DEPTH).then_some(())?;
        for column in self.rows[row].clone() {
            let mut rest = open.clone();
            rest.difference_with(self.columns[column]);
            self.path.push(column);
            self.improve(&rest)?;
            self.path.pop();
        }
        Some(())
    }

    /// Rows that share no column need one each.
    fn at_least(&mut self, open: &FixedBitSet) -> Option<usize> {
        let (mut taken, mut count) = (FixedBitSet::with_capacity(self.columns.len()), 0);
        for row in open.ones().map(|row| &self.rows[row]) {
            self.work = self.work.checked_sub(row.len())?;
            if !row.iter().any(|&column| taken.contains(column)) {
                taken.extend(row.iter().copied());
                count += 1;
            }
        }
        Some(count)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn cover(rows: &[&[u32]], work: usize) -> (Vec<u32>, bool) {
        let ids = |row: &&[u32]| row.iter().copied().map(TestId).collect::<Vec<_>>();
        let rows: Vec<_> = rows.iter().map(ids).collect();
        let (tests, is_proven) = within(&rows.iter().map(Vec::as_slice).collect::<Vec<_>>(), work);
        (tests.iter().map(|test| test.0).collect(), is_proven)
    }

    #[test]
    fn the_search_beats_the_greedy_choice_unless_it_is_cut_short() {
        // Tests 8 and 9 halve the rows; 0, 1 and 2 take 8, 4 and 2 of the 14, and so tempt in turn.
        let widths = [(0, 4), (1, 2), (2, 1)].into_iter();
        let rows: Vec<[u32; 2]> = widths
            .flat_map(|(test, width)| [[test, 8], [test, 9]].repeat(width))
            .collect();
        let rows: Vec<&[u32]> = rows.iter().map(|row| &row[..]).collect();
        assert_eq!(cover(&rows, 0), (vec![0, 1, 2], false));
        assert_eq!(cover(&rows, WORK), (vec![8, 9], true));
    }

    #[test]
    fn a_greedy_choice_that_later_ones_cover_is_dropped() {
        let rows: [&[u32]; 6] = [&[0, 1], &[0, 1], &[0, 2], &[0, 2], &[1, 3], &[2, 4]];
        assert_eq!(cover(&rows, 0), (vec![1, 2], false));
    }
}
