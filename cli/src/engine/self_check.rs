//! A check on ourselves: a failure is the user's only if the plain build has it too.

use super::baseline::{Recipe, Record};
use super::{Code, Engine};
use camino::Utf8PathBuf;
use mergelens_coverage_data::Outcome;
use mergelens_harness::Trial;
use mergelens_reduce::{Outcome as Try, ddmin};
use rayon::prelude::*;
use std::collections::BTreeMap;
use std::ops::RangeInclusive;

/// How many builds one search for our own fault may take.
const MOST_BUILDS: usize = 40;

/// Lines of a file that get no edits.
pub(crate) type Exclusion = (Utf8PathBuf, RangeInclusive<u32>);

/// Runs the failures on the plain build, which also gives them the user's own messages and stacks.
/// Returns those that pass there.
pub(super) fn on_plain_build(
    engine: &Engine,
    records: &mut BTreeMap<usize, Record>,
) -> anyhow::Result<Vec<usize>> {
    let mut failures: Vec<_> = records
        .iter_mut()
        .filter(|(_, record)| record.outcome == Outcome::Failed)
        .collect();
    if failures.is_empty() {
        return Ok(Vec::new());
    }
    let tests: Vec<usize> = failures.iter().map(|(test, _)| **test).collect();
    let bench = engine.build(&mut engine.workshop.plain(None, false), Some(&tests))?;
    let bar = engine
        .console
        .progress("Confirming", Some(tests.len() as u64));
    let confirm = |(position, (test, record)): (usize, &mut (&usize, &mut Record))| -> anyhow::Result<Option<usize>> {
        // Printing a stack is slow, and a few tell as much as many.
        let trial = Trial { backtrace: position < 16, alone: engine.serial, ..Trial::default() };
        let mut runner = bench.runner(trial)?;
        let first = runner.run_one((**test).into())?;
        bar.inc(1);
        if first.failed() {
            record.failure = first.failure;
            return Ok(None);
        }
        // What a backtrace being on changes must not be held against our edits.
        let again = bench.runner(Trial { backtrace: false, alone: true, ..trial })?.run_one((**test).into())?;
        record.outcome = if again.failed() { Outcome::Flaky } else { Outcome::Passed };
        Ok((!again.failed()).then_some(**test))
    };
    failures
        .par_iter_mut()
        .enumerate()
        .filter_map(|failure| confirm(failure).transpose())
        .collect()
}

/// The fewest functions, or else files, whose edits make `test` fail; none if it fails without any.
pub(super) fn narrow<'e>(
    engine: &'e Engine,
    recipe: Recipe<'e>,
    code: &Code,
    excluded: &[Exclusion],
    test: usize,
) -> anyhow::Result<Vec<Exclusion>> {
    engine
        .console
        .note("a test fails only with our edits in the build; looking for the edit");
    let mut builds = 0;
    // Of `units`, the fewest whose edits must stay in for the test to fail, with `base` always out.
    let mut search = |base: &[Exclusion], units: &[Exclusion]| -> anyhow::Result<Vec<Exclusion>> {
        let mut trouble = Ok(());
        let fails_with = |kept: &[Exclusion]| -> anyhow::Result<bool> {
            let out: Vec<_> = base
                .iter()
                .chain(units.iter().filter(|unit| !kept.contains(unit)))
                .cloned()
                .collect();
            let bench = engine.build(&mut recipe.rewrite(engine, &out), Some(&[test]))?;
            Ok(bench
                .runner(Trial::default())?
                .run_one(test.into())?
                .failed())
        };
        if fails_with(&[])? {
            return Ok(Vec::new());
        }
        let kept = ddmin(units, |kept| {
            builds += 1;
            match (trouble.is_ok() && builds <= MOST_BUILDS).then(|| fails_with(kept)) {
                Some(Ok(true)) => Try::Fail,
                Some(Ok(false)) => Try::Pass,
                Some(Err(error)) => {
                    trouble = Err(error);
                    Try::Unresolved
                }
                None => Try::Unresolved,
            }
        });
        trouble.map(|()| kept)
    };
    let files: Vec<Exclusion> = code
        .files()
        .iter()
        .map(|file| (file.source.path.clone(), 0..=u32::MAX))
        .collect();
    let guilty = search(excluded, &files)?;
    let is_guilty = |path: &Utf8PathBuf| guilty.iter().any(|(other, _)| other == path);
    let mut functions = Vec::new();
    for file in code
        .files()
        .iter()
        .filter(|file| is_guilty(&file.source.path))
    {
        functions.extend(file.plan.functions().into_iter().map(|function| {
            (
                file.source.path.clone(),
                function.first_line..=function.last_line,
            )
        }));
    }
    if functions.is_empty() {
        return Ok(guilty);
    }
    let innocent: Vec<_> = excluded
        .iter()
        .chain(files.iter().filter(|(path, _)| !is_guilty(path)))
        .cloned()
        .collect();
    let found = search(&innocent, &functions)?;
    Ok(if found.is_empty() { guilty } else { found })
}
