//! Delta debugging on the program: the statements that a failure needs.
//!
//! One build with probes shows what the test runs. A second gives those statements a switch each,
//! and the search then turns them off, many at once.

mod failure;
mod program;
mod search;

use super::baseline::Recipe;
use super::{Bench, Engine, Job, Ran};
use anyhow::ensure;
use camino::{Utf8Path, Utf8PathBuf};
use failure::failing_test;
use mergelens_harness::{Flavor, SourceFile, Trial};
use mergelens_instrument::{Options, Plan, Source};
use mergelens_mutate::{Statement, find_statements};
use mergelens_reduce::{Algorithm, Selection, minimize};
use mergelens_reports::slice::{Slice, SlicedFile};
use program::{Alive, Program};
use search::{Search, deciding_conditions};
use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::sync::atomic::AtomicUsize;
use std::sync::{Mutex, PoisonError};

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

fn slots(ran: &Ran) -> HashSet<u32> {
    ran.visits.iter().map(|visit| visit.slot).collect()
}
