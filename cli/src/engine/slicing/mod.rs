//! Delta debugging on the program: the statements that a failure needs.
//!
//! One build with probes shows what the test runs. A second gives those statements a switch each,
//! and the search then turns them off, many at once.

mod program;

use super::baseline::{Recipe, Record};
use super::localization::with_probes;
use super::{Bench, Code, Engine, Job, Ran, evidence, self_check};
use anyhow::{Context, bail, ensure};
use camino::{Utf8Path, Utf8PathBuf};
use indicatif::ProgressBar;
use mergelens_coverage_data::Spectrum;
use mergelens_harness::{Flavor, SourceFile, Trial, Visit};
use mergelens_instrument::{Options, Plan, Source};
use mergelens_mutate::{Statement, find_statements};
use mergelens_reduce::{Algorithm, Judge, Outcome, Selection, Step, minimize};
use mergelens_reports::slice::{Slice, SlicedFile};
use mergelens_reports::terminal::{counted, some_of};
use program::{Alive, Program};
use rayon::prelude::*;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError};

/// About how many evaluations are inverted, shared among the conditions. The latest go first.
const INVERSIONS: usize = 400;

type Lines = BTreeMap<Utf8PathBuf, BTreeSet<u32>>;

/// After Ctrl-C, gives the smallest slice so far.
pub(crate) fn slice(engine: &Engine, failing: &str, jobs: usize) -> anyhow::Result<Slice> {
    let (name, job, lines) = failing_test(engine, failing)?;

    let statements: Mutex<BTreeMap<Utf8PathBuf, Vec<Statement>>> = Mutex::default();
    let planner = |file: &SourceFile, source: &Source| {
        let mut found = if lines.contains_key(&file.path) {
            find_statements(source)
        } else {
            Vec::new()
        };
        for statement in &mut found {
            let ran = lines[&file.path]
                .range(statement.lines.clone())
                .next()
                .is_some();
            statement.deletion.take_if(|_| !ran);
        }
        let mutations: Vec<_> = found
            .iter()
            .filter_map(|statement| statement.deletion.clone())
            .collect();
        statements
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .insert(file.path.clone(), found);
        let options = Options {
            probes: true,
            mutations: &mutations,
            crate_root: file.crate_root,
            module_path: &file.module_path,
            plain_macros: engine.workshop.plain_macros(file),
        };
        (!file.test_only).then(|| (Plan::new(source, &options), Vec::new()))
    };
    let mut code = Recipe {
        flavor: Flavor::Evidence,
        optimize: false,
        planner: &planner,
    }
    .rewrite(engine, &[]);
    let bench = engine.build(&mut code, Some(&[job.test]))?;
    let program = Program::new(
        &code,
        &statements.lock().unwrap_or_else(PoisonError::into_inner),
    );

    let (first, again) = (run(&*bench, job, &[])?, run(&*bench, job, &[])?);
    ensure!(
        first.failed() && again.failed(),
        "`{name}` does not fail every time, so it cannot be sliced"
    );
    let is_steady = first.digest == again.digest;
    if !is_steady {
        engine.console.warn(format!(
            "`{name}` says something else on each run, so only the place of its failure is kept"
        ));
    }
    let reached = slots(&first);
    let switches: Vec<u32> = program
        .switches()
        .filter(|slot| reached.contains(slot))
        .collect();
    let allowed = &reached | &slots(&again);
    let deciding = deciding_conditions(engine, &*bench, job, &code, &first)?;
    // Doing nothing can give a wrong value, but it cannot reach a panic in the project's code.
    let has_crashed = first.panicked_at.as_ref().is_some_and(|place| {
        lines
            .get(Utf8Path::new(&place.file))
            .is_some_and(|lines| lines.contains(&place.line))
    });
    let search = Search {
        required: if has_crashed {
            Vec::new()
        } else {
            deciding.clone()
        },
        bench: &*bench,
        job,
        jobs: if engine.serial { 1 } else { jobs },
        forbidden: program
            .line_slots()
            .filter(|slot| !allowed.contains(slot))
            .collect(),
        best: Mutex::new((Vec::new(), first.clone())),
        latest: Mutex::default(),
        tries: AtomicUsize::new(0),
        bar: engine.console.progress("Slicing", None),
        switches,
        is_steady,
        first,
    };
    let finished = super::unless_interrupted(minimize(
        Selection::all(search.switches.len()),
        &[],
        Algorithm::Adaptive,
        &search,
    ))?;
    if finished.is_none() {
        engine
            .console
            .warn("interrupted: this slice fails, but more may be able to go");
    }

    let (off, last) = search
        .best
        .into_inner()
        .unwrap_or_else(PoisonError::into_inner);
    let (before, after) = (
        program.alive(&reached, &HashSet::new()),
        program.alive(&slots(&last), &off.into_iter().collect()),
    );
    let count = |files: &[Alive], of: fn(&Alive) -> usize| files.iter().map(of).sum();
    let files = code
        .files()
        .iter()
        .zip(before.iter().zip(&after))
        .filter(|(_, (before, _))| !before.lines.is_empty());
    Ok(Slice {
        test: name,
        message: search
            .first
            .failure
            .map(|failure| failure.message)
            .unwrap_or_default(),
        executed: count(&before, |file| file.statements),
        kept: count(&after, |file| file.statements),
        unswitchable: count(&after, |file| file.unswitchable),
        tries: search.tries.into_inner(),
        files: files
            .map(|(file, (before, after))| SlicedFile {
                file: file.source.path.to_string(),
                kept: after.lines.iter().copied().collect(),
                dropped: before.lines.difference(&after.lines).copied().collect(),
                deciding: file
                    .plan
                    .conditions()
                    .iter()
                    .filter(|condition| deciding.contains(&(file.first_slot + condition.slot)))
                    .map(|condition| condition.line)
                    .collect(),
                functions: file
                    .plan
                    .functions()
                    .into_iter()
                    .map(|f| (f.name, f.first_line..=f.last_line))
                    .collect(),
                text: file.source.text.clone(),
            })
            .collect(),
    })
}

fn run(bench: &dyn Bench, job: Job, switches: &[u32]) -> anyhow::Result<Ran> {
    bench
        .runner(Trial {
            switches,
            record: true,
            ..Trial::default()
        })?
        .run_one(job)
}

/// The slots of the conditions that decide the failure: inverting one evaluation makes the test pass.
///
/// Where a wrong condition skips work, switching the whole branch off fails in just the same way,
/// and the slice would lose the fault. So these conditions must run in the slice of a wrong value.
/// Beside the slice of a crash they are only marked, as guards that would have avoided it.
fn deciding_conditions(
    engine: &Engine,
    bench: &dyn Bench,
    job: Job,
    code: &Code,
    first: &Ran,
) -> anyhow::Result<Vec<u32>> {
    let _bar = engine.console.progress("Inverting", None);
    let conditions: HashSet<u32> = code
        .files()
        .iter()
        .flat_map(|file| {
            file.plan
                .conditions()
                .into_iter()
                .map(|condition| file.first_slot + condition.slot)
        })
        .collect();
    let evaluated: Vec<_> = first
        .visits
        .iter()
        .filter(|visit| conditions.contains(&visit.slot))
        .collect();
    let each = (INVERSIONS / evaluated.len().max(1)).max(1);
    let decides = |visit: &&Visit| {
        for instance in (1..=visit.count).rev().take(each) {
            let trial = Trial {
                switches: &[visit.slot],
                instance,
                alone: engine.serial,
                ..Trial::default()
            };
            if bench.runner(trial)?.run_one(job)?.outcome
                == mergelens_coverage_data::Outcome::Passed
            {
                return Ok(Some(visit.slot));
            }
        }
        Ok(None)
    };
    evaluated
        .par_iter()
        .filter_map(|visit| decides(visit).transpose())
        .collect()
}

fn slots(ran: &Ran) -> HashSet<u32> {
    ran.visits.iter().map(|visit| visit.slot).collect()
}

/// The test to slice, its limits, and the lines that it runs.
fn failing_test(engine: &Engine, text: &str) -> anyhow::Result<(String, Job, Lines)> {
    let planner = |file: &SourceFile, source: &Source| with_probes(engine, file, source);
    let mut code = Recipe {
        flavor: Flavor::Coverage,
        optimize: false,
        planner: &planner,
    }
    .rewrite(engine, &[]);
    let bench = engine.build(&mut code, None)?;
    let mut named: Vec<_> = engine
        .tests
        .listed()
        .into_iter()
        .filter_map(|test| Some((test.name, test.index?)))
        .collect();
    let has_exact = named.iter().any(|(name, _)| name == text);
    named.retain(|(name, _)| {
        if has_exact {
            name == text
        } else {
            name.contains(text)
        }
    });
    ensure!(!named.is_empty(), "no test has `{text}` in its name");

    let bar = engine.console.progress("Testing", Some(named.len() as u64));
    let failures_among = |tests: &[(String, usize)]| {
        let mut runner = bench.runner(Trial {
            alone: engine.serial,
            ..Trial::default()
        })?;
        let mut failures = Vec::new();
        for (name, test) in tests {
            let ran = runner.run_one((*test).into())?;
            failures.extend(
                ran.failed()
                    .then(|| (ran.hung, ran.steps, name.clone(), *test)),
            );
            bar.inc(1);
        }
        anyhow::Ok(failures)
    };
    let batches = named.par_chunks(named.len().div_ceil(4 * rayon::current_num_threads()));
    let mut failures = batches
        .map(failures_among)
        .collect::<anyhow::Result<Vec<_>>>()?
        .concat();
    drop(bar);
    failures.sort();
    let names = |names: Vec<&String>| some_of(&names.into_iter().cloned().collect::<Vec<_>>());
    let (hung, _, name, test) = failures.first().cloned().with_context(|| {
        format!(
            "there is no failure to slice: no test fails among {}",
            names(named.iter().map(|(name, _)| name).collect())
        )
    })?;
    if hung {
        bail!(
            "`{name}` hangs, and switching statements off makes other hangs that look the same; `localize run` ranks it"
        );
    }
    if failures.len() > 1 {
        let others = names(failures[1..].iter().map(|(_, _, name, _)| name).collect());
        engine.console.note(format!(
            "slicing the shortest failure, `{name}`; --failing chooses another: {others}"
        ));
    }

    let ran = run(&*bench, test.into(), &[])?;
    let alive = Program::new(&code, &BTreeMap::new()).alive(&slots(&ran), &HashSet::new());
    let files = code
        .files()
        .iter()
        .zip(alive)
        .filter(|(_, alive)| !alive.lines.is_empty());
    let lines: Lines = files
        .map(|(file, alive)| (file.source.path.clone(), alive.lines))
        .collect();
    ensure!(
        !lines.is_empty(),
        "`{name}` fails without running any of the project's code"
    );
    let mut records = BTreeMap::from([(test, Record::new(ran, Spectrum::default().intern([])))]);
    if engine.tests.are_the_projects()
        && !self_check::on_plain_build(engine, &mut records)?.is_empty()
    {
        bail!(
            "`{name}` fails only with our probes in the build, so there is no failure of the project's to slice"
        );
    }
    Ok((
        name,
        evidence::Allowance::new(&records).job(test, &records[&test]),
        lines,
    ))
}

struct Search<'a> {
    bench: &'a dyn Bench,
    job: Job,
    jobs: usize,
    /// The slot of each unit.
    switches: Vec<u32>,
    /// Code that the failure did not run. A try that gets there is another execution, and not a
    /// part of this one, even if it happens to end with the same values.
    forbidden: HashSet<u32>,
    /// See [`deciding_conditions`].
    required: Vec<u32>,
    first: Ran,
    is_steady: bool,
    /// The failing tries that the search has not asked about yet.
    latest: Mutex<HashMap<Selection, Ran>>,
    /// The switches that are on in the smallest slice so far, and its run.
    best: Mutex<(Vec<u32>, Ran)>,
    tries: AtomicUsize,
    bar: ProgressBar,
}

impl Search<'_> {
    fn off(&self, kept: &Selection) -> Vec<u32> {
        Selection::all(self.switches.len())
            .without(kept)
            .iter()
            .map(|unit| self.switches[unit])
            .collect()
    }
}

impl Judge<Selection> for Search<'_> {
    type Error = anyhow::Error;

    fn run(&self, kept: &Selection, _job: usize) -> anyhow::Result<Outcome> {
        self.tries.fetch_add(1, Relaxed);
        let ran = run(self.bench, self.job, &self.off(kept))?;
        let signature = |ran: &Ran| {
            ran.failure
                .as_ref()
                .map(|failure| failure.signature.clone())
        };
        let reached = slots(&ran);
        let is_same = !ran.hung
            && (ran.digest == self.first.digest || !self.is_steady)
            && (signature(&ran), &ran.panicked_at)
                == (signature(&self.first), &self.first.panicked_at)
            && reached.is_disjoint(&self.forbidden)
            && self.required.iter().all(|slot| reached.contains(slot));
        if !ran.failed() {
            return Ok(Outcome::Pass);
        } else if !is_same {
            return Ok(Outcome::Unresolved);
        }
        self.latest
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .insert(kept.clone(), ran);
        Ok(Outcome::Fail)
    }

    fn jobs(&self) -> usize {
        self.jobs
    }

    fn observe(&self, kept: &Selection, _step: &Step) -> anyhow::Result<()> {
        if let Some(ran) = self
            .latest
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .remove(kept)
        {
            *self.best.lock().unwrap_or_else(PoisonError::into_inner) = (self.off(kept), ran);
            self.bar.set_message(format!(
                "{} left after {} tries",
                counted(kept.len(), "statement"),
                self.tries.load(Relaxed)
            ));
        }
        Ok(())
    }
}
