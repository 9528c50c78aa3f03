//! The judge of `shrink` and `isolate`: each try in a new folder, under limits.

use std::io::ErrorKind::ExecutableFileBusy;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Duration;

use anyhow::Context;
use indicatif::ProgressBar;
use mergelens_harness::process::{self, Finished, Limits, ProcessError};
use mergelens_reduce::{Candidate, Failure, Judge, Move, Outcome, Source, Step};
use mergelens_reports::shrinking::TraceRow;
use mergelens_reports::terminal::{counted, number};

use super::command_line::CommandLine;
use super::{Judging, Layout, OUTPUT_LIMIT, Trying, observed, time_limit_after};
use crate::console::Console;
use crate::exit::check_interrupt;

/// After this long, a first run with no `--timeout` is taken to hang.
const FIRST_LIMIT: Duration = Duration::from_secs(60);
/// The bytes of a candidate that a row of the trace keeps.
const TRACED_BYTES: usize = 40;

/// A command whose failure is known.
pub(crate) struct Trial<'a> {
    runner: Runner<'a>,
    judging: &'a Judging,
    jobs: usize,
    pub(crate) failure: Failure,
}

struct Runner<'a> {
    layout: &'a Layout,
    line: CommandLine,
    limits: Limits,
    runs: AtomicUsize,
}

impl Runner<'_> {
    fn run(&self, candidate: &Candidate) -> anyhow::Result<Finished> {
        let folder = tempfile::Builder::new()
            .prefix("mergelens-try-")
            .tempdir()
            .context("cannot create a folder for a try")?;
        self.layout
            .write(candidate, folder.path())
            .with_context(|| format!("cannot write a try to {}", folder.path().display()))?;
        let mut command = self.line.command(self.layout, folder.path())?;
        self.runs.fetch_add(1, Relaxed);
        // Another job's child holds our files open between its fork and its exec, and a candidate
        // that is itself the program cannot start during that moment.
        for _ in 0..20 {
            match process::run(&mut command, b"", &self.limits) {
                Err(ProcessError::Start { source, .. }) if source.kind() == ExecutableFileBusy => {
                    std::thread::sleep(Duration::from_millis(10));
                }
                result => return Ok(result?),
            }
        }
        Ok(process::run(&mut command, b"", &self.limits)?)
    }
}

impl<'a> Trial<'a> {
    /// Runs the command on `input`, which the user knows as `what`.
    pub(crate) fn learn(
        trying: &'a Trying,
        layout: &'a Layout,
        input: &Candidate,
        what: &str,
        console: &Console,
    ) -> anyhow::Result<Trial<'a>> {
        let Trying {
            command,
            judging,
            running,
            ..
        } = trying;
        let limits = |time| Limits {
            output: OUTPUT_LIMIT,
            ..running.limits(time)
        };
        let line = CommandLine::new(command, layout)?;
        let mut runner = Runner {
            layout,
            line,
            limits: limits(FIRST_LIMIT),
            runs: AtomicUsize::new(0),
        };
        let _bar = console.progress("First run", None);
        let learnt = judging.learn(
            what,
            |file| layout.holds(file),
            console,
            || runner.run(input),
        )?;
        runner.limits = limits(time_limit_after(&learnt.run));
        console.note(format!("keeping this failure: {}", learnt.failure));
        if learnt.failure.is_hang() && running.timeout.is_none() {
            console.warn(format!(
                "each try that hangs will take {} s; set --timeout to change that",
                FIRST_LIMIT.as_secs()
            ));
        }
        Ok(Trial {
            runner,
            judging,
            jobs: running.jobs(),
            failure: learnt.failure,
        })
    }

    pub(crate) fn judge(&self, candidate: &Candidate) -> anyhow::Result<Outcome> {
        self.judging
            .repeated(|| Ok(self.failure.judge(&observed(&self.runner.run(candidate)?))))
    }

    /// How often the command has run.
    pub(crate) fn runs(&self) -> usize {
        self.runner.runs.load(Relaxed)
    }
}

type Keep<'a> = dyn FnMut(&Candidate, Outcome) -> anyhow::Result<()> + Send + 'a;

/// A trial that shows its progress, and hands each step's candidate to `keep`.
pub(crate) struct Watched<'a> {
    trial: &'a Trial<'a>,
    bar: ProgressBar,
    keep: Mutex<&'a mut Keep<'a>>,
    trace: Option<Mutex<Vec<TraceRow>>>,
    size: AtomicUsize,
}

impl<'a> Watched<'a> {
    pub(crate) fn new(
        trial: &'a Trial,
        bar: ProgressBar,
        input: &Candidate,
        trace: bool,
        keep: &'a mut Keep<'a>,
    ) -> Self {
        Watched {
            trial,
            bar,
            keep: Mutex::new(keep),
            trace: trace.then(Mutex::default),
            size: input.size().into(),
        }
    }

    pub(crate) fn into_trace(self) -> Vec<TraceRow> {
        self.trace
            .and_then(|rows| rows.into_inner().ok())
            .unwrap_or_default()
    }
}

impl Judge<Candidate> for Watched<'_> {
    type Error = anyhow::Error;

    fn run(&self, candidate: &Candidate, _job: usize) -> anyhow::Result<Outcome> {
        self.trial.judge(candidate)
    }

    fn jobs(&self) -> usize {
        self.trial.jobs
    }

    fn observe(&self, candidate: &Candidate, step: &Step) -> anyhow::Result<()> {
        self.keep.lock().expect("a panic ends the search")(candidate, step.outcome)?;
        if step.outcome == Outcome::Fail {
            self.size.store(candidate.size(), Relaxed);
        }
        let size = counted(self.size.load(Relaxed), "byte");
        self.bar.set_message(format!(
            "{size} after {} tries, by {}",
            number(self.trial.runs()),
            step.unit
        ));
        // A closing scan over known answers is bookkeeping, and no part of the algorithm on show.
        let is_news = step.source != Source::Cache || !matches!(step.action, Move::Drop { .. });
        if let Some(trace) = self.trace.as_ref().filter(|_| is_news) {
            trace
                .lock()
                .expect("a panic ends the search")
                .push(trace_row(candidate, step));
        }
        check_interrupt()
    }
}

fn trace_row(candidate: &Candidate, step: &Step) -> TraceRow {
    let bytes = candidate
        .files()
        .flat_map(|(_, content)| content.pieces())
        .flatten();
    TraceRow {
        unit: step.unit,
        units: step.units,
        step: step.action.to_string(),
        kept: step.selection.runs().to_vec(),
        bytes: candidate.size(),
        text: String::from_utf8_lossy(&bytes.take(TRACED_BYTES).copied().collect::<Vec<u8>>())
            .into_owned(),
        outcome: step.outcome.to_string(),
        source: match step.source {
            Source::Run => "run",
            Source::Cache => "known",
            Source::Invalid => "invalid",
        },
    }
}
