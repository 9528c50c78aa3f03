//! Makes the run that `localize` ranks: coverage, then shrinking, then experiments.

use super::baseline::{Baseline, Columns, Recipe, Record};
use super::elements::{self, Elements};
use super::{Engine, Job, evidence, history, unless_interrupted};
use crate::flags::Shard;
use mergelens_coverage_data::{Outcome, Run, Test, TestId, Trace};
use mergelens_harness::process::interrupted;
use mergelens_harness::{Flavor, SourceFile, Trial};
use mergelens_instrument::{Options, Plan, Source};
use mergelens_localize::{Focus, spread};
use rayon::prelude::*;
use std::collections::hash_map::{Entry, HashMap};
use std::time::Duration;

/// How many failures of each group are shrunk.
const SHRUNK_PER_GROUP: usize = 24;
/// How many groups have their failures shrunk.
const SHRUNK_GROUPS: usize = 32;

/// How much to find out beyond the spectrum.
pub(crate) struct Depth<'a> {
    pub(crate) shrink: bool,
    pub(crate) trials: bool,
    pub(crate) history: bool,
    /// A cap on the time for trials.
    pub(crate) budget: Option<Duration>,
    /// If there are any, trials are only for failures whose name holds one.
    pub(crate) failing: &'a [String],
}

/// A run in the making.
pub(super) struct Draft<'e> {
    pub(super) run: Run,
    pub(super) baseline: Baseline<'e, Elements>,
    /// For each of the run's tests, its index among the engine's.
    pub(super) indices: Vec<Option<usize>>,
    allowance: evidence::Allowance,
}

/// After Ctrl-C, gives what was finished.
pub(crate) fn run(engine: &Engine, shard: Option<Shard>, depth: &Depth) -> anyhow::Result<Run> {
    let planner = |file: &SourceFile, source: &Source| with_probes(engine, file, source);
    let recipe = Recipe {
        flavor: Flavor::Coverage,
        optimize: engine.tests.repay_optimizing(1),
        planner: &planner,
    };
    let mut draft = Draft::new(
        Baseline::take(engine, recipe, recipe.rewrite(engine, &[]), shard)?,
        shard.is_some(),
    );
    if !interrupted() && draft.run.count(Outcome::Failed) > 0 {
        // The spectrum is still worth having.
        if let Err(error) = unless_interrupted(draft.deepen(engine, depth)) {
            engine.console.warn(format!(
                "the ranking lacks further evidence, since gathering it failed: {error:#}"
            ));
        }
    }
    if depth.history && shard.is_none() {
        history::remember_if_green(engine, &draft.run)?;
    }
    Ok(Run {
        origin: Some(engine.origin()),
        ..draft.run
    })
}

pub(super) fn with_probes(
    engine: &Engine,
    file: &SourceFile,
    source: &Source,
) -> Option<(Plan, Vec<mergelens_mutate::Mutant>)> {
    let options = Options {
        probes: true,
        crate_root: file.crate_root,
        module_path: &file.module_path,
        plain_macros: engine.workshop.plain_macros(file),
        ..Options::default()
    };
    (!file.test_only).then(|| (Plan::new(source, &options), Vec::new()))
}

impl<'e> Draft<'e> {
    fn new(mut baseline: Baseline<'e, Elements>, is_shard: bool) -> Draft<'e> {
        let mut run = Run {
            elements: baseline.columns.table.clone(),
            decisions: baseline.columns.decisions.clone(),
            spectrum: std::mem::take(&mut baseline.spectrum),
            sources: elements::sources(&baseline.code),
            skipped: elements::skipped(&baseline.code),
            ..Run::default()
        };
        let nothing = run.spectrum.intern([]);
        for listed in &baseline.listed {
            let name = listed.name.clone();
            run.tests.push(
                match listed
                    .index
                    .map(|index| (index, baseline.records.get(&index)))
                {
                    None => Test::new(name, Outcome::Ignored, nothing),
                    Some((_, None)) => Test::new(name, Outcome::NotRun, nothing),
                    Some((index, _)) if baseline.unfaithful.contains(&index) => {
                        Test::new(name, Outcome::Passed, nothing)
                    }
                    Some((_, Some(record))) => Test {
                        failure: record.failure.clone(),
                        effort: is_shard.then_some((record.steps, record.elapsed)),
                        ..Test::new(name, record.outcome, record.row)
                    },
                },
            );
        }
        let mut draft = Draft {
            allowance: evidence::Allowance::new(&baseline.records),
            indices: baseline.listed.iter().map(|test| test.index).collect(),
            run,
            baseline,
        };
        draft.keep_own_frames();
        draft
    }

    /// Drops the frames of tests and dependencies, which are not ranked.
    fn keep_own_frames(&mut self) {
        for failure in self
            .run
            .tests
            .iter_mut()
            .filter_map(|test| test.failure.as_mut())
        {
            failure
                .frames
                .retain(|frame| self.baseline.columns.has_line(frame));
        }
    }

    pub(super) fn index(&self, test: TestId) -> usize {
        self.indices[test.index()].expect("a test that has an outcome has an index")
    }

    /// The test, with limits for running it on a changed program.
    pub(super) fn job(&self, test: TestId) -> Job {
        self.allowance
            .job(self.index(test), &self.baseline.records[&self.index(test)])
    }

    fn deepen(&mut self, engine: &'e Engine, depth: &Depth) -> anyhow::Result<()> {
        if depth.history {
            self.run.evidence.changed = history::changed_lines(engine, &self.run);
        }
        let smallest = self.shrink(engine, depth.shrink)?;
        if depth.trials {
            let focus = Focus::new(&self.run, depth.failing, &smallest);
            self.trace(&focus)?;
            evidence::add(engine, self, &focus, depth.budget)?;
        }
        Ok(())
    }

    /// Shrinks a spread of each group's inputs, adds the tries as tests, and keeps each group's smallest
    /// as its example. Returns what each input shrank to.
    fn shrink(&mut self, engine: &Engine, really: bool) -> anyhow::Result<Vec<TestId>> {
        let mut chosen = Vec::new();
        for (signature, tests) in spread(&self.run, SHRUNK_PER_GROUP)
            .into_iter()
            .take(SHRUNK_GROUPS)
        {
            chosen.extend(tests.into_iter().map(|test| (signature.clone(), test)));
        }
        let bar = engine
            .console
            .progress("Shrinking", Some(chosen.len() as u64));
        let bench = &self.baseline.bench;
        let shrink_one = |&(_, test): &(String, TestId)| -> anyhow::Result<_> {
            let shrunk = if really {
                bench.shrink(self.index(test))?
            } else {
                None
            };
            let example = bench.example(
                shrunk
                    .as_ref()
                    .map_or(self.index(test), |shrunk| shrunk.smallest),
            )?;
            bar.inc(1);
            Ok((shrunk, example))
        };
        let results: Vec<_> = chosen
            .par_iter()
            .map(shrink_one)
            .collect::<anyhow::Result<_>>()?;

        let mut added: HashMap<usize, TestId> = HashMap::new();
        let mut sizes: HashMap<String, usize> = HashMap::new();
        let mut smallest = Vec::new();
        let mut runner = bench.runner(Trial {
            record: true,
            ..Trial::default()
        })?;
        for ((signature, origin), (shrunk, example)) in chosen.into_iter().zip(results) {
            let name = self.run.test(origin).name.clone();
            if let Some((size, example)) =
                example.filter(|(size, _)| sizes.get(&signature).is_none_or(|best| size < best))
            {
                sizes.insert(signature.clone(), size);
                self.run.examples.insert(
                    signature,
                    mergelens_coverage_data::Example {
                        test: name.clone(),
                        ..example
                    },
                );
            }
            let Some(shrunk) = shrunk else { continue };
            for (number, index) in (1..).zip(shrunk.tries.into_iter().chain([shrunk.smallest])) {
                let Entry::Vacant(new) = added.entry(index) else {
                    continue;
                };
                let ran = runner.run_one(index.into())?;
                let row = self
                    .run
                    .spectrum
                    .intern(self.baseline.columns.elements(&ran.visits));
                let test = Test::new(format!("{name}, try {number}"), ran.outcome, row);
                new.insert(TestId(self.run.tests.len() as u32));
                self.run.tests.push(Test {
                    failure: ran.failure.clone(),
                    derived_from: Some(origin),
                    ..test
                });
                self.indices.push(Some(index));
                self.baseline.records.insert(index, Record::new(ran, row));
            }
            smallest.extend(added.get(&shrunk.smallest));
        }
        drop(runner);
        self.keep_own_frames();
        Ok(smallest)
    }

    /// Records how often and how late the failures in focus ran each element.
    fn trace(&mut self, focus: &Focus) -> anyhow::Result<()> {
        let mut runner = self.baseline.bench.runner(Trial {
            record: true,
            ..Trial::default()
        })?;
        for &test in focus.failures.iter().flatten() {
            let ran = runner.run_one(self.job(test))?;
            let ago = |last: u32| (ran.steps as u32).wrapping_sub(last);
            let visits = self
                .baseline
                .columns
                .visited(&ran.visits)
                .map(|(element, visit)| (element, visit.count, ago(visit.last)));
            self.run.evidence.traces.push(Trace {
                test,
                visits: visits.collect(),
            });
        }
        Ok(())
    }
}
