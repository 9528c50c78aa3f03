//! Builds the project and runs every test once with no switch on.

use super::self_check::{self, Exclusion};
use super::{Bench, Code, Engine, Job, Ran, flakiness, unless_interrupted};
use crate::flags::Shard;
use mergelens_coverage_data::{ElementId, Failure, Outcome, RowId, Run, Spectrum};
use mergelens_harness::process::interrupted;
use mergelens_harness::{Flavor, SourceFile, Trial, Visit};
use mergelens_instrument::{Plan, Source};
use mergelens_mutate::Mutant;
use mergelens_reports::terminal::some_of;
use rayon::prelude::*;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

/// How many times edits that change a test's outcome are looked for and taken out.
const NARROWINGS: usize = 3;
/// Generated cases are run in this many batches, a process each, whatever the number of threads.
pub(super) const BATCHES: usize = 32;

pub(crate) type Planner<'e> =
    dyn Fn(&SourceFile, &Source) -> Option<(Plan, Vec<Mutant>)> + Sync + 'e;

/// How to rewrite the project.
#[derive(Clone, Copy)]
pub(crate) struct Recipe<'e> {
    pub(crate) flavor: Flavor,
    pub(crate) optimize: bool,
    pub(crate) planner: &'e Planner<'e>,
}

impl<'e> Recipe<'e> {
    pub(crate) fn rewrite(self, engine: &'e Engine, excluded: &[Exclusion]) -> Code<'e> {
        let excluded = excluded.to_vec();
        engine
            .workshop
            .rewrite(self.flavor, self.optimize, move |file, source| {
                let (mut plan, mutants) = (self.planner)(file, source)?;
                for (_, lines) in excluded.iter().filter(|(path, _)| *path == file.path) {
                    plan.withdraw_lines(lines.clone(), "probes here change a test's outcome");
                }
                Some((plan, mutants))
            })
    }
}

/// Turns the slots that a test reached into the elements of its row.
pub(crate) trait Columns: Sync {
    fn of(code: &Code) -> Self;
    fn elements(&self, visits: &[Visit]) -> Vec<ElementId>;

    /// Whether a stored run's rows have these very columns.
    fn are_those_of(&self, _run: &Run) -> bool {
        false
    }
}

/// What a test did with no switch on.
#[derive(Clone)]
pub(crate) struct Record {
    pub(crate) outcome: Outcome,
    pub(crate) hung: bool,
    pub(crate) failure: Option<Failure>,
    pub(crate) row: RowId,
    pub(crate) steps: u64,
    pub(crate) elapsed: Duration,
}

impl Record {
    pub(crate) fn new(ran: Ran, row: RowId) -> Record {
        Record {
            outcome: ran.outcome,
            hung: ran.hung,
            failure: ran.failure,
            row,
            steps: ran.steps,
            elapsed: ran.elapsed,
        }
    }
}

pub(crate) struct Baseline<'e, C> {
    pub(crate) code: Code<'e>,
    pub(crate) bench: Box<dyn Bench + 'e>,
    pub(crate) columns: C,
    pub(crate) spectrum: Spectrum,
    /// The tests of this shard, each with its index unless it is ignored.
    pub(crate) listed: Vec<super::bench::Listed>,
    /// By index. A test that Ctrl-C came before has none.
    pub(crate) records: BTreeMap<usize, Record>,
    /// Edits that were taken out because they changed an outcome.
    pub(crate) excluded: Vec<Exclusion>,
    /// Tests that pass on the plain build and fail on ours, whatever we take out.
    pub(crate) unfaithful: Vec<usize>,
}

impl<'e, C: Columns> Baseline<'e, C> {
    /// Where our edits make a test fail, takes them out and starts again.
    pub(crate) fn take(
        engine: &'e Engine,
        mut recipe: Recipe<'e>,
        mut code: Code<'e>,
        shard: Option<Shard>,
    ) -> anyhow::Result<Self> {
        let mut excluded = Vec::new();
        for round in 0.. {
            let mut baseline = Baseline::run(engine, code, shard, excluded.clone())?;
            if engine.tests.are_the_projects() && !interrupted() {
                baseline.unfaithful =
                    unless_interrupted(self_check::on_plain_build(engine, &mut baseline.records))?
                        .unwrap_or_default();
            }
            let Some(&test) = baseline.unfaithful.first() else {
                return Ok(baseline);
            };
            if baseline.records[&test].hung && !recipe.optimize {
                let name = &baseline.names(&[test])[0];
                engine.console.note(format!(
                    "`{name}` is too slow with our edits, so they are built again, optimized"
                ));
                recipe.optimize = true;
                code = recipe.rewrite(engine, &excluded);
                continue;
            }
            let culprits = match round < NARROWINGS && !baseline.records[&test].hung {
                true => self_check::narrow(engine, recipe, &baseline.code, &excluded, test)?,
                false => Vec::new(),
            };
            if culprits.is_empty() {
                let names = some_of(&baseline.names(&baseline.unfaithful));
                let advice = if baseline.records[&test].hung {
                    "; a longer --timeout may help"
                } else {
                    ""
                };
                engine.console.warn(format!("these pass, but not with our edits in the build, so what they run is unknown: {names}{advice}"));
                // Narrowing has built other programs in this build's place.
                baseline.bench = engine.build(&mut baseline.code, None)?;
                return Ok(baseline);
            }
            for (path, lines) in &culprits {
                let name = &baseline.names(&[test])[0];
                engine.console.warn(format!(
                    "our edits from {path}:{} on made `{name}` fail, and were taken out",
                    lines.start().max(&1)
                ));
            }
            excluded.extend(culprits);
            code = recipe.rewrite(engine, &excluded);
        }
        unreachable!("the last round returns")
    }

    fn run(
        engine: &'e Engine,
        mut code: Code<'e>,
        shard: Option<Shard>,
        excluded: Vec<Exclusion>,
    ) -> anyhow::Result<Self> {
        let bench = engine.build(&mut code, None)?;
        let listed = engine.tests.listed().into_iter().enumerate();
        let listed: Vec<_> = listed
            .filter(|(position, _)| shard.is_none_or(|shard| shard.holds(*position)))
            .map(|(_, test)| test)
            .collect();
        let (columns, started) = (C::of(&code), std::time::Instant::now());
        let joined = engine.joined.filter(|run| columns.are_those_of(run));
        let (spectrum, records) = joined
            .map(|run| passes_in(run, &listed))
            .unwrap_or_default();
        let tests: Vec<usize> = listed
            .iter()
            .filter_map(|test| test.index)
            .filter(|index| !records.contains_key(index))
            .collect::<BTreeSet<_>>()
            .into_iter()
            .collect();

        let (found, bar) = (
            Mutex::new((spectrum, records, Vec::new())),
            engine.console.progress("Testing", Some(tests.len() as u64)),
        );
        let run_batch = |batch: &[usize]| {
            let mut next = batch.iter();
            bench
                .runner(Trial {
                    record: true,
                    alone: engine.serial,
                    ..Trial::default()
                })?
                .run(&mut batch.iter().map(|&test| Job::from(test)), &mut |ran| {
                    let (test, elements) = (
                        *next.next().expect("one result for each job"),
                        columns.elements(&ran.visits),
                    );
                    let (spectrum, records, shy) =
                        &mut *found.lock().unwrap_or_else(PoisonError::into_inner);
                    shy.extend(ran.failed_in_company.then_some(test));
                    records.insert(test, Record::new(ran, spectrum.intern(elements)));
                    bar.inc(1);
                    true
                })
        };
        let batch = if engine.tests.are_the_projects() {
            1
        } else {
            tests.len().div_ceil(BATCHES).max(1)
        };
        unless_interrupted(
            tests
                .par_chunks(batch)
                .with_max_len(1)
                .try_for_each(run_batch),
        )?;
        drop(bar);
        engine.console.detail(format!(
            "ran {} tests in {:.2?}",
            tests.len(),
            started.elapsed()
        ));

        let (spectrum, records, shy) = found.into_inner().unwrap_or_else(PoisonError::into_inner);
        let mut baseline = Baseline {
            code,
            bench,
            columns,
            spectrum,
            listed,
            records,
            excluded,
            unfaithful: Vec::new(),
        };
        if engine.tests.are_the_projects() {
            unless_interrupted(flakiness::sort_out(engine, &mut baseline, shy))?;
        }
        Ok(baseline)
    }

    pub(crate) fn names(&self, tests: &[usize]) -> Vec<String> {
        let wanted = self
            .listed
            .iter()
            .filter(|test| test.index.is_some_and(|index| tests.contains(&index)));
        wanted.map(|test| test.name.clone()).collect()
    }
}

/// The records of the `listed` tests that did not fail in `run`, with its spectrum.
fn passes_in(run: &Run, listed: &[super::bench::Listed]) -> (Spectrum, BTreeMap<usize, Record>) {
    let same = listed
        .iter()
        .zip(&run.tests)
        .filter(|(now, then)| now.name == then.name);
    let records = same.filter_map(|(now, then)| {
        let (steps, elapsed) = then.effort?;
        let record = Record {
            outcome: then.outcome,
            hung: false,
            failure: then.failure.clone(),
            row: then.row,
            steps,
            elapsed,
        };
        (then.outcome != Outcome::Failed).then_some((now.index?, record))
    });
    (run.spectrum.clone(), records.collect())
}
