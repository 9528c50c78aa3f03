//! What a finished run says about the tests: where one is missing, and which are spare.

mod cover;
mod gaps;

use fixedbitset::FixedBitSet;
pub use gaps::{Gap, gaps};
use mergelens_coverage_data::{MutantResult, MutationRun, TestId};
use std::collections::{BTreeMap, HashSet};

/// What a kill matrix shows. Mutants are named by their positions in the run.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Advice {
    /// The tests that kill no mutant.
    pub idle: Vec<TestId>,
    /// The tests that kill no mutant alone, the idle among them. Any one can go; all together may not.
    pub redundant: Vec<TestId>,
    /// As few tests as were found that kill every killed mutant.
    pub smallest: Vec<TestId>,
    /// Whether the search proved that no fewer would do.
    pub is_proven: bool,
    /// The killed mutants whose killers have no other killed mutant's as a strict subset (Kurtz and
    /// others, "Mutant Subsumption Graphs", 2014). Tests that kill these kill all the rest.
    pub dominators: Vec<usize>,
    /// For sizes 1, 3, 10, 30 and so on: how many mutants a random sample of that many tests kills, on
    /// average over all samples.
    pub samples: Vec<(usize, f64)>,
}

impl Advice {
    /// None unless the run has every killer of each mutant.
    pub fn of(run: &MutationRun) -> Option<Advice> {
        run.matrix.then_some(())?;
        // A mutant whose build never ends is killed by no test, and so says nothing of them.
        let is_killed =
            |(_, it): &(usize, &MutantResult)| it.outcome.killed() && !it.killed_by.is_empty();
        let killed: Vec<_> = run.mutants.iter().enumerate().filter(is_killed).collect();
        let rows: Vec<&[TestId]> = killed.iter().map(|(_, it)| &it.killed_by[..]).collect();
        let tests = run.tests.len();
        let never_among = |rows: &mut dyn Iterator<Item = &&[TestId]>| {
            let mut seen = FixedBitSet::with_capacity(tests);
            seen.extend(rows.copied().flatten().map(|test| test.index()));
            seen.zeroes().map(|test| TestId(test as u32)).collect()
        };
        let minimal = minimal_rows(&rows, tests);
        let (smallest, is_proven) = cover::smallest(&minimal);
        let minimal: HashSet<_> = minimal.into_iter().collect();
        let dominators = killed
            .iter()
            .filter(|(_, mutant)| minimal.contains(&mutant.killed_by[..]));
        Some(Advice {
            idle: never_among(&mut rows.iter()),
            redundant: never_among(&mut rows.iter().filter(|row| row.len() == 1)),
            smallest,
            is_proven,
            dominators: dominators.map(|(position, _)| *position).collect(),
            samples: samples(&rows, tests, run.summary().killed() - rows.len()),
        })
    }
}

/// The distinct rows that hold no other, shortest first.
fn minimal_rows<'a>(rows: &[&'a [TestId]], tests: usize) -> Vec<&'a [TestId]> {
    let mut rows = rows.to_vec();
    rows.sort_by_key(|row| (row.len(), *row));
    let (mut minimal, mut held) = (Vec::<&[TestId]>::new(), FixedBitSet::with_capacity(tests));
    for row in rows {
        held.clear();
        held.extend(row.iter().map(|test| test.index()));
        let is_held = |other: &&[TestId]| other.iter().all(|test| held.contains(test.index()));
        if !minimal.iter().any(is_held) {
            minimal.push(row);
        }
    }
    minimal
}

/// `certain` more mutants are killed whatever the tests.
fn samples(rows: &[&[TestId]], tests: usize, certain: usize) -> Vec<(usize, f64)> {
    let mut by_killers: BTreeMap<usize, f64> = BTreeMap::new();
    for row in rows {
        *by_killers.entry(row.len()).or_default() += 1.0;
    }
    // The chance that `size` draws without replacement take at least one of the killers.
    let hit = |size: usize, killers: usize| {
        let miss = |drawn| tests.saturating_sub(killers + drawn) as f64 / (tests - drawn) as f64;
        1.0 - (0..size).map(miss).product::<f64>()
    };
    let expected = |size| {
        let kills = by_killers.iter();
        kills.fold(certain as f64, |sum, (&killers, count)| {
            sum + count * hit(size, killers)
        })
    };
    (0..)
        .flat_map(|power| [1, 3].map(|digit| digit * 10_usize.pow(power)))
        .take_while(|&size| size < tests)
        .map(|size| (size, expected(size)))
        .collect()
}
