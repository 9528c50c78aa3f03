//! The slow path: a build of its own for each mutant that no switch has decided.

use super::findings::Findings;
use super::route::{PlannedMutant, Route};
use super::runs::Program;
use super::trials::{Candidates, Trials};
use crate::error::Error;
use crate::event::Event;
use crate::sources::TestBuild;
use camino::{Utf8Path, Utf8PathBuf};
use mergelens_coverage_data::{MutantOutcome, TestId};
use mergelens_harness::Error as HarnessError;
use mergelens_instrument::Mutation;
use mergelens_mutate::is_quick;
use std::collections::btree_map::{BTreeMap, Entry};

/// Optimizing a project takes about as long as this many unoptimized steps for each mutant that it has.
const STEPS_PER_MUTANT: u64 = 200_000;

enum Built<'c> {
    Tests {
        build: Box<dyn TestBuild + 'c>,
        has_probes: bool,
    },
    /// There is no build, and this is the mutant's outcome.
    Nothing(MutantOutcome),
}

/// The builds that a mutant may need, in order. Each is made only if the tests before it have passed.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Stage {
    /// The program of the likeliest killer.
    FirstProgram,
    OtherPrograms,
    Optimized,
    Doctests,
}

pub(super) fn try_each(trials: &Trials) -> Result<(), Error> {
    let mut controls = Controls::default();
    let mut open = trials.open();
    // A build with probes and one without have little in common.
    open.sort_by_key(|&(planned, _)| must_be_plain(trials, planned));
    for (planned, route) in open {
        let slot = match route {
            _ if trials.is_stopped() => break,
            Route::Settled(_) | Route::SameValue => continue,
            Route::Build(slot) => slot,
            Route::Switch { .. } => None,
        };
        let mut candidates = trials.candidates(slot, None);
        if slot.is_none() && !trials.options.rebuild {
            trials.put_users_first(planned, &mut candidates.tests);
        }
        let mut findings = trials.earlier_findings(planned);
        let users = trials.users(planned);
        // What kept a build from being made may have been put right, and a new user may not compile.
        if !findings.is_of_own_build
            || findings.unbuilt == Some(MutantOutcome::NotRun)
            || !users.is_subset(&findings.entered)
        {
            findings.forget();
        }
        // A constant inside a generic function is evaluated for each caller, and those are not known.
        findings.lacks_entries |= slot.is_none() && users.len() <= 1;
        findings.entered.extend(users);
        try_one(
            trials,
            planned,
            &candidates.tests,
            &mut findings,
            &mut controls,
        )?;
        let (judgment, candidates) = match findings.unbuilt {
            Some(outcome) => (outcome.into(), Candidates::default()),
            None => (
                findings.judgment(&candidates.tests, trials.options.matrix),
                candidates,
            ),
        };
        trials.record(planned, judgment, &candidates, findings);
    }
    Ok(())
}

/// Whether its build may have no probes, which can make frames larger.
fn must_be_plain(trials: &Trials, planned: PlannedMutant) -> bool {
    let has_overflowed = |switch| trials.runs.has_overflowed(switch);
    trials.options.rebuild || planned.switch().is_some_and(has_overflowed)
}

fn try_one(
    trials: &Trials,
    planned: PlannedMutant,
    tests: &[TestId],
    findings: &mut Findings,
    controls: &mut Controls,
) -> Result<(), Error> {
    let matrix = trials.options.matrix;
    let mut pending = findings.pending(tests, matrix);
    let was_built = std::mem::replace(&mut findings.is_of_own_build, true);
    if findings.unbuilt.is_some() || (was_built && pending.is_empty() && !tests.is_empty()) {
        trials.count_as_carried_over();
        return Ok(());
    }
    let name = planned.mutant.name.clone();
    trials.context.reporter.send(Event::BuildingMutant(name));
    let is_slow_to_build = |&test: &TestId| {
        trials
            .context
            .tests
            .is_slow_to_build(trials.runs.index(test))
    };
    let Some(first) = pending.iter().copied().min_by_key(is_slow_to_build) else {
        // One that no test reaches may not compile either.
        let mut all = trials.candidates(None, None).tests;
        all.sort_by_key(is_slow_to_build);
        all.truncate(all.partition_point(|it| !is_slow_to_build(it)).max(1));
        if let Built::Nothing(outcome) = build(trials, planned, &all, false, controls)? {
            findings.unbuilt = Some(outcome);
        }
        return Ok(());
    };
    let optimize = repay_optimizing(trials, &pending);
    let stage_of = |test: &TestId| stage(trials, *test, first, optimize);
    pending.sort_by_key(stage_of);
    for tests in pending.chunk_by(|a, b| stage_of(a) == stage_of(b)) {
        let is_optimized = stage_of(&tests[0]) == Stage::Optimized;
        match build(trials, planned, tests, is_optimized, controls)? {
            Built::Tests { build, has_probes } => {
                findings.lacks_entries |= !has_probes;
                let program = Program {
                    build: &*build,
                    switch: None,
                    is_optimized,
                    is_edited: has_probes,
                };
                trials
                    .runs
                    .run(program, tests, findings, &|| trials.is_stopped())?;
            }
            Built::Nothing(outcome) => findings.unbuilt = Some(outcome),
        }
        if findings.unbuilt.is_some()
            || trials.is_stopped()
            || (!matrix && findings.judgment(tests, false).outcome.killed())
        {
            break;
        }
    }
    Ok(())
}

/// Whether the slow ones among these tests repay an optimized build of one mutant.
fn repay_optimizing(trials: &Trials, tests: &[TestId]) -> bool {
    // The user's time limit, and the one for generated cases, are the same for every build.
    let has_fixed_limit =
        trials.context.tests.kind().shares_processes() || trials.context.timeout.is_some();
    let steps = tests.iter().map(|&test| trials.runs.effort(test).steps);
    trials.runs.original().is_optimized
        && (has_fixed_limit || steps.sum::<u64>() > STEPS_PER_MUTANT * trials.len() as u64)
}

fn stage(trials: &Trials, test: TestId, first: TestId, optimize: bool) -> Stage {
    let (source, runs) = (&trials.context.tests, &trials.runs);
    if optimize && (source.kind().shares_processes() || !is_quick(runs.effort(test))) {
        Stage::Optimized
    } else if source.is_slow_to_build(runs.index(test)) {
        Stage::Doctests
    } else if source.are_built_together(runs.index(test), runs.index(first))
        && !trials.options.rebuild
    {
        Stage::FirstProgram
    } else {
        Stage::OtherPrograms
    }
}

fn build<'a>(
    trials: &Trials<'a, '_>,
    planned: PlannedMutant,
    tests: &[TestId],
    optimize: bool,
    controls: &mut Controls,
) -> Result<Built<'a>, Error> {
    let context = trials.context;
    let source = &planned.file.source;
    let indices: Vec<_> = tests.iter().map(|&test| trials.runs.index(test)).collect();
    let build_with = |mutation: Option<&Mutation>| {
        let probed = (!must_be_plain(trials, planned))
            .then(|| trials.runs.code().edited(&source.path, mutation, optimize))
            .flatten();
        let has_probes = probed.is_some();
        let mut code = probed.unwrap_or_else(|| {
            let text = mutation.map_or_else(|| source.text.clone(), |it| it.apply(&source.text));
            context.sandbox.plain(Some((&source.path, text)), optimize)
        });
        let build = (context.tests).build(&mut code, Some(&indices), context.limits, &|_| {})?;
        Ok(Built::Tests { build, has_probes })
    };
    let not_run = |error| {
        let mutant = planned.mutant.name.clone();
        context.reporter.send(Event::MutantNotRun { mutant, error });
        Ok(Built::Nothing(MutantOutcome::NotRun))
    };
    match build_with(Some(&planned.mutant.mutation)) {
        Ok(built) => Ok(built),
        // The mutant is to blame only if the original builds within the same bounds.
        Err(Error::Harness(error)) if may_be_of_bounds(&error) => {
            let control = || build_with(None).map(drop);
            match controls.failure(&source.path, tests, control)? {
                Some(error) => not_run(Error::Harness(error)),
                None => Ok(Built::Nothing(MutantOutcome::Unviable)),
            }
        }
        Err(Error::Harness(HarnessError::Build(_))) => Ok(Built::Nothing(MutantOutcome::Unviable)),
        Err(Error::Harness(HarnessError::BuildTimedOut)) => {
            Ok(Built::Nothing(MutantOutcome::Timeout))
        }
        Err(error @ Error::Harness(HarnessError::Refused(_))) => not_run(error),
        Err(error) => Err(error),
    }
}

/// Whether the original may fail so too. A denied write is not always seen, and a build script can fail
/// within our bounds for other reasons.
fn may_be_of_bounds(error: &HarnessError) -> bool {
    match error {
        HarnessError::WriteDenied(_) => true,
        HarnessError::Build(words) => words.contains("failed to run custom build command"),
        _ => false,
    }
}

/// How the original has built within a mutant's bounds. Which build scripts run depends on the file that
/// is written and on the tests that are built, so there is one for each such pair.
#[derive(Default)]
struct Controls(BTreeMap<(Utf8PathBuf, Vec<TestId>), Option<HarnessError>>);

impl Controls {
    /// Why the original does not build, if it does not. Calls `build` only if that is not yet known.
    fn failure(
        &mut self,
        file: &Utf8Path,
        tests: &[TestId],
        build: impl FnOnce() -> Result<(), Error>,
    ) -> Result<Option<HarnessError>, Error> {
        let known = match self.0.entry((file.to_owned(), tests.to_vec())) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(unknown) => unknown.insert(match build() {
                Ok(()) => None,
                Err(Error::Harness(error)) if build_failure(&error).is_some() => Some(error),
                Err(error) => return Err(error),
            }),
        };
        Ok(known.as_ref().and_then(build_failure))
    }
}

/// A copy of `error`, if it is one build's and need not end the run.
fn build_failure(error: &HarnessError) -> Option<HarnessError> {
    match error {
        HarnessError::Build(words) => Some(HarnessError::Build(words.clone())),
        HarnessError::Refused(words) => Some(HarnessError::Refused(words.clone())),
        HarnessError::WriteDenied(write) => Some(HarnessError::WriteDenied(write.clone())),
        HarnessError::BuildTimedOut => Some(HarnessError::BuildTimedOut),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_failed_build_script_gets_one_control_build() {
        let words = "error: failed to run custom build command for `a`";
        let script = || HarnessError::Build(words.to_owned());
        assert!(may_be_of_bounds(&script()));
        assert!(!may_be_of_bounds(&HarnessError::Build(
            "error[E0308]".to_owned()
        )));

        let mut controls = Controls::default();
        let (a, b) = (Utf8Path::new("a.rs"), Utf8Path::new("b.rs"));
        let first = controls.failure(a, &[], || Err(Error::Harness(script())));
        assert!(matches!(first, Ok(Some(HarnessError::Build(_)))));
        let again = controls.failure(a, &[], || panic!("built twice"));
        assert!(matches!(again, Ok(Some(HarnessError::Build(_)))));
        assert!(matches!(controls.failure(b, &[], || Ok(())), Ok(None)));
    }
}
