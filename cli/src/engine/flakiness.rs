//! Tells apart three kinds of failure: a steady one, a flaky one, and one that a neighbour caused.

use super::baseline::{Baseline, Columns, Record};
use super::{Bench, Engine};
use mergelens_coverage_data::Outcome;
use mergelens_harness::Trial;
use mergelens_reports::terminal::some_of;
use rayon::prelude::*;

/// Runs each failure again, alone. A test that then passes is a suspect, as are those that have already
/// passed at a second try. A suspect counts as passed only if it keeps passing alone and the tests fail
/// again when they run side by side; otherwise it is flaky.
pub(super) fn sort_out<C: Columns>(
    engine: &Engine,
    baseline: &mut Baseline<C>,
    mut suspects: Vec<usize>,
) -> anyhow::Result<()> {
    let mut alone = baseline.bench.runner(Trial {
        alone: true,
        record: true,
        ..Trial::default()
    })?;
    for (&test, record) in &baseline.records {
        if record.outcome == Outcome::Failed
            && !record.hung
            && !alone.run_one(test.into())?.failed()
        {
            suspects.push(test);
        }
    }
    let mut steady = Vec::new();
    for test in suspects {
        let [first, second] = [alone.run_one(test.into())?, alone.run_one(test.into())?];
        let record = (baseline.records.get_mut(&test)).expect("only tests that ran are run again");
        record.outcome = Outcome::Flaky;
        match first.failure.or_else(|| second.failure.clone()) {
            Some(failure) => drop(record.failure.get_or_insert(failure)),
            None => steady.push((test, second)),
        }
    }
    drop(alone);
    if steady.is_empty() || engine.serial || rayon::current_num_threads() == 1 {
        return Ok(());
    }

    let tests: Vec<usize> = steady.iter().map(|(test, _)| *test).collect();
    let passes = |(_, record): &(&usize, &Record)| record.outcome == Outcome::Passed;
    let mut company: Vec<usize> = baseline
        .records
        .iter()
        .filter(passes)
        .map(|(test, _)| *test)
        .collect();
    company.extend(&tests);
    company.sort_unstable();
    // What collides with a neighbour mostly collides with itself too, and that is sure to overlap.
    let mut rounds = tests.iter().map(|&test| vec![test; 2]).chain([company]);
    let found = rounds.find_map(|round| {
        collide(&*baseline.bench, &round)
            .map(|it| it.then_some(()))
            .transpose()
    });
    if found.transpose()?.is_none() {
        return Ok(());
    }
    engine.workshop.expect_collisions();
    for (test, ran) in steady {
        let row = baseline
            .spectrum
            .intern(baseline.columns.elements(&ran.visits));
        baseline.records.insert(test, Record::new(ran, row));
    }
    engine.console.warn(format!(
        "these failed beside other tests, and count as passed since alone they pass: {}",
        some_of(&baseline.names(&tests))
    ));
    Ok(())
}

/// Whether any of these tests, which all pass alone, fails when they run side by side.
fn collide(bench: &dyn Bench, tests: &[usize]) -> anyhow::Result<bool> {
    let fails = |&test: &usize| -> anyhow::Result<bool> {
        let ran = bench.runner(Trial::default())?.run_one(test.into())?;
        Ok(ran.failed() || ran.failed_in_company)
    };
    let results = tests.par_iter().with_max_len(1).map(fails);
    results
        .find_any(|result| !matches!(result, Ok(false)))
        .unwrap_or(Ok(false))
}
