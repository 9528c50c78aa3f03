//! A folder of files, each given to the project's program, as a source of tests.

use super::bench::{Listed, Shrunk};
use super::{Bench, Code, Job, Ran, Runner, Tests, cargo_tests};
use crate::reducing::observed;
use anyhow::{Context, ensure};
use camino::Utf8Path;
use mergelens_coverage_data::{Example, Outcome};
use mergelens_harness::process::Limits;
use mergelens_harness::{Ending, Input, Observation, TestPrograms, Trial};
use mergelens_reduce::{self as reduce, Candidate, Format, Judge, Options, Step};
use mergelens_reports::terminal::counted;
use std::collections::{HashMap, VecDeque};
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

/// The most tries for shrinking one input. It is a count, so that a ranking repeats.
const MOST_TRIES: usize = 1500;
/// The same for a hang, where each failing try runs to its limit.
const MOST_TRIES_OF_A_HANG: usize = 80;
/// While a hang is shrunk, a try hangs after this many steps.
const STEPS_OF_A_HANG: u64 = 20_000_000;
/// How many of the last passing and failing tries become tests. They are the nearest to the result.
const KEPT_PASSING: usize = 24;
const KEPT_FAILING: usize = 4;
/// The most bytes of an example that are shown.
const SHOWN: usize = 2000;

#[derive(Clone)]
struct Case {
    /// The name that the program sees, since it may go by the extension.
    name: Arc<str>,
    bytes: Arc<[u8]>,
    /// For a shrunk input, the step budget and time limit under which it was judged.
    limits: Option<(u64, Duration)>,
}

/// The distinct inputs; shrinking adds to them.
#[derive(Default)]
struct Cases {
    distinct: Vec<Case>,
    by_content: HashMap<(Arc<str>, Arc<[u8]>), usize>,
}

pub(super) struct Inputs {
    program: Option<String>,
    arguments: Vec<String>,
    listed: Vec<(String, usize)>,
    cases: Mutex<Cases>,
}

impl Inputs {
    /// Reads every file below `folder` but the hidden ones, where fuzzers and git keep their state.
    pub(super) fn read(
        folder: &Utf8Path,
        programs: &[String],
        arguments: &[String],
    ) -> anyhow::Result<Inputs> {
        ensure!(
            programs.len() <= 1,
            "--inputs runs one program, so give --bin once"
        );
        ensure!(
            !folder.is_file(),
            "--inputs takes a folder, and {folder} is a file"
        );
        let mut inputs = Inputs {
            program: programs.first().cloned(),
            arguments: arguments.to_vec(),
            listed: Vec::new(),
            cases: Mutex::default(),
        };
        let is_shown = |entry: &walkdir::DirEntry| {
            entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".")
        };
        for entry in walkdir::WalkDir::new(folder)
            .follow_links(true)
            .sort_by_file_name()
            .into_iter()
            .filter_entry(is_shown)
        {
            let entry =
                entry.map_err(|error| anyhow::anyhow!("cannot read the inputs: {error}"))?;
            if entry.file_type().is_file() {
                let bytes = std::fs::read(entry.path())
                    .with_context(|| format!("cannot read {}", entry.path().display()))?;
                let index = inputs.intern(Case {
                    name: entry.file_name().to_string_lossy().into(),
                    bytes: bytes.into(),
                    limits: None,
                });
                inputs.listed.push((
                    entry.path().strip_prefix(folder)?.display().to_string(),
                    index,
                ));
            }
        }
        ensure!(
            !inputs.listed.is_empty(),
            "there are no input files in {folder}"
        );
        Ok(inputs)
    }

    fn intern(&self, case: Case) -> usize {
        let Cases {
            distinct,
            by_content,
        } = &mut *self.cases.lock().unwrap_or_else(PoisonError::into_inner);
        *by_content
            .entry((case.name.clone(), case.bytes.clone()))
            .or_insert_with(|| {
                distinct.push(case);
                distinct.len() - 1
            })
    }

    fn case(&self, index: usize) -> Case {
        self.cases
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .distinct[index]
            .clone()
    }
}

impl Tests for Inputs {
    fn build<'e>(
        &'e self,
        code: &mut Code<'e>,
        _only: Option<&[usize]>,
        limits: Limits,
        progress: &dyn Fn(&str),
    ) -> anyhow::Result<Box<dyn Bench + 'e>> {
        let programs =
            code.build_program(self.program.as_deref(), &self.arguments, limits, progress)?;
        Ok(Box::new(InputBench {
            inputs: self,
            programs,
        }))
    }

    fn listed(&self) -> Vec<Listed> {
        self.listed
            .iter()
            .map(|(name, index)| Listed {
                name: name.clone(),
                index: Some(*index),
            })
            .collect()
    }

    fn are_the_projects(&self) -> bool {
        true
    }

    fn should_all_pass(&self) -> bool {
        false
    }

    fn default_timeout(&self) -> Duration {
        Duration::from_secs(10)
    }
}

struct InputBench<'e> {
    inputs: &'e Inputs,
    programs: TestPrograms<'e>,
}

impl InputBench<'_> {
    fn run(&self, case: &Case, trial: Trial) -> anyhow::Result<Ran> {
        let (steps, time) = case.limits.unzip();
        let trial = Trial {
            input: Some(Input {
                name: &case.name,
                bytes: &case.bytes,
            }),
            steps: trial.steps.or(steps),
            time: trial.time.or(time),
            ..trial
        };
        let observation = self.programs.run(&self.programs.tests()[0], &trial)?;
        let signature = signature(&observation);
        let mut ran = cargo_tests::ran(observation);
        if let Some(failure) = &mut ran.failure {
            failure.signature = signature;
            failure.gravity = match (&ran.panicked_at, ran.hung) {
                (Some(_), _) => 0,
                (None, true) => 1,
                (None, false) => 2,
            };
        }
        Ok(ran)
    }
}

/// How a run failed. Probes shift columns, so a panic is known by its line.
fn signature(observation: &Observation) -> Option<String> {
    match (observation.ending, observation.panics.first()) {
        (Ending::Passed, _) => None,
        (Ending::OutOfSteps | Ending::TimedOut, _) => Some("hang".to_owned()),
        (Ending::Failed, Some(panic)) => Some(format!("panic at {}:{}", panic.file, panic.line)),
        (Ending::Failed, None) => Some(
            reduce::Failure::learn(&observed(observation.finished.as_ref()?), |_| false)?
                .to_string(),
        ),
    }
}

fn signature_of(ran: Ran) -> Option<String> {
    ran.failure?.signature
}

impl Bench for InputBench<'_> {
    fn runner<'b>(&'b self, trial: Trial<'b>) -> anyhow::Result<Box<dyn Runner + 'b>> {
        Ok(Box::new(InputRunner { bench: self, trial }))
    }

    fn shrink(&self, test: usize) -> anyhow::Result<Option<Shrunk>> {
        let case = self.inputs.case(test);
        let first = self.run(&case, Trial::default())?;
        let (limits, most_tries) = match first.hung {
            true => (
                (STEPS_OF_A_HANG, first.elapsed.min(Duration::from_secs(1))),
                MOST_TRIES_OF_A_HANG,
            ),
            false => (
                (
                    first.steps * 4 + 500_000,
                    first.elapsed * 4 + Duration::from_secs(1),
                ),
                MOST_TRIES,
            ),
        };
        let Some(signature) = signature_of(first) else {
            return Ok(None);
        };
        let mut options = Options::default();
        options.formats = vec![Format::detect(Path::new(&*case.name), &case.bytes)];
        let input = Candidate::new([case.bytes.to_vec()]);
        let judge = Shrinking {
            bench: self,
            case: Case {
                limits: Some(limits),
                ..case
            },
            signature,
            tries_left: AtomicUsize::new(most_tries),
            latest: Mutex::default(),
        };
        let finished = match reduce::shrink(input, &options, &judge) {
            Ok(shrunk) => Some(shrunk.smallest),
            Err(Halt::OutOfTries) => None,
            Err(Halt::Error(error)) => return Err(error),
        };
        let [passing, failing] = &*judge.latest.lock().unwrap_or_else(PoisonError::into_inner);
        let intern = |candidate: &Candidate| self.inputs.intern(judge.case_of(candidate));
        Ok(Some(Shrunk {
            smallest: finished.as_ref().or(failing.back()).map_or(test, intern),
            tries: passing.iter().chain(failing).map(intern).collect(),
        }))
    }

    fn example(&self, test: usize) -> anyhow::Result<Option<(usize, Example)>> {
        let case = self.inputs.case(test);
        let Some(failure) = self.run(&case, Trial::default())?.failure else {
            return Ok(None);
        };
        let start = &case.bytes[..case.bytes.len().min(SHOWN)];
        let shown = str::from_utf8(start).map_or_else(
            |_| format!("\"{}\"", start.escape_ascii()),
            |text| format!("{text:?}"),
        );
        let more = if start.len() < case.bytes.len() {
            " …"
        } else {
            ""
        };
        let example = Example {
            explanation: format!(
                "input of {}: {shown}{more}\n{}",
                counted(case.bytes.len(), "byte"),
                failure.message
            ),
            parts: vec![("input".to_owned(), case.bytes.to_vec())],
            ..Example::default()
        };
        Ok(Some((case.bytes.len(), example)))
    }
}

struct InputRunner<'b> {
    bench: &'b InputBench<'b>,
    trial: Trial<'b>,
}

impl Runner for InputRunner<'_> {
    fn run(
        &mut self,
        jobs: &mut dyn Iterator<Item = Job>,
        each: &mut dyn FnMut(Ran) -> bool,
    ) -> anyhow::Result<()> {
        for Job { test, steps, time } in jobs {
            if !each(self.bench.run(
                &self.bench.inputs.case(test),
                Trial {
                    steps,
                    time,
                    ..self.trial
                },
            )?) {
                break;
            }
        }
        Ok(())
    }
}

enum Halt {
    OutOfTries,
    Error(anyhow::Error),
}

struct Shrinking<'b> {
    bench: &'b InputBench<'b>,
    case: Case,
    signature: String,
    tries_left: AtomicUsize,
    /// The last passing tries, and the last failing ones.
    latest: Mutex<[VecDeque<Candidate>; 2]>,
}

impl Shrinking<'_> {
    fn case_of(&self, candidate: &Candidate) -> Case {
        Case {
            bytes: candidate.to_vec().into(),
            ..self.case.clone()
        }
    }
}

impl Judge<Candidate> for Shrinking<'_> {
    type Error = Halt;

    fn run(&self, candidate: &Candidate, _job: usize) -> Result<reduce::Outcome, Halt> {
        if self.tries_left.fetch_sub(1, Relaxed) == 0 {
            return Err(Halt::OutOfTries);
        }
        let ran = self
            .bench
            .run(&self.case_of(candidate), Trial::default())
            .map_err(Halt::Error)?;
        Ok(match ran.outcome {
            Outcome::Passed => reduce::Outcome::Pass,
            _ if signature_of(ran).as_ref() == Some(&self.signature) => reduce::Outcome::Fail,
            _ => reduce::Outcome::Unresolved,
        })
    }

    fn observe(&self, candidate: &Candidate, step: &Step) -> Result<(), Halt> {
        let [passing, failing] = &mut *self.latest.lock().unwrap_or_else(PoisonError::into_inner);
        let (latest, most) = match step.outcome {
            reduce::Outcome::Fail => (failing, KEPT_FAILING),
            reduce::Outcome::Pass if step.source == reduce::Source::Run => (passing, KEPT_PASSING),
            _ => return Ok(()),
        };
        latest.push_back(candidate.clone());
        latest.drain(..latest.len().saturating_sub(most));
        Ok(())
    }
}
