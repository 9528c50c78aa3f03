//! What `shrink`, `isolate`, `changes` and `slice` share: running a command on a candidate, and
//! learning how it fails.

mod command_line;
mod files;
mod trial;

use std::ffi::OsString;
use std::num::NonZeroUsize;
use std::time::Duration;

use mergelens_harness::process::{Exit, Finished};
use mergelens_reduce::{Algorithm, By, Ending, Failure, Observed, Outcome};
use regex::bytes::{Regex, RegexBuilder};

use crate::flags::{Format, Running};
pub(crate) use files::{Layout, Saved, write_atomically};
pub(crate) use trial::{Trial, Watched};

/// The memory that a flood of output may take, for each stream of each job.
pub(crate) const OUTPUT_LIMIT: usize = 4 << 20;

#[derive(clap::ValueEnum, Clone, Copy, Debug)]
pub(crate) enum AlgorithmName {
    /// Drop runs whose length follows the density of needed units
    Adaptive,
    /// The textbook algorithm
    Ddmin,
}

impl From<AlgorithmName> for Algorithm {
    fn from(name: AlgorithmName) -> Algorithm {
        match name {
            AlgorithmName::Adaptive => Algorithm::Adaptive,
            AlgorithmName::Ddmin => Algorithm::Ddmin,
        }
    }
}

#[derive(clap::ValueEnum, Clone, Copy, Debug)]
enum UnitName {
    /// Syntax, then lines, tokens and characters; JSON and TOML stay valid
    Auto,
    Lines,
    Tokens,
    Chars,
    Bytes,
    /// Rust's nodes, the members of JSON and TOML, or else blocks and brackets
    Syntax,
}

/// The command that `shrink` and `isolate` try candidates on, and how they go about it.
#[derive(clap::Args, Debug)]
pub(crate) struct Trying {
    /// The failing command. {} is the candidate's path ({1}, {2} for several inputs); without it, the candidate is on stdin
    #[arg(last = true, required = true, value_name = "CMD")]
    command: Vec<OsString>,
    /// How to print the result
    #[arg(long, default_value = "table", help_heading = "Printing")]
    pub(crate) format: Format,
    #[command(flatten)]
    pub(crate) searching: Searching,
    #[command(flatten)]
    pub(crate) judging: Judging,
    #[command(flatten)]
    running: Running,
}

#[derive(clap::Args, Debug)]
#[command(next_help_heading = "Searching")]
pub(crate) struct Searching {
    /// The units to work with
    #[arg(long, value_name = "UNIT", default_value = "auto")]
    by: UnitName,
    /// How to shrink; isolation has only one way
    #[arg(long, value_name = "NAME", default_value = "adaptive")]
    pub(crate) algorithm: AlgorithmName,
    /// Print every try as a row of a table
    #[arg(long)]
    pub(crate) trace: bool,
}

impl Searching {
    pub(crate) fn by(&self) -> By {
        match self.by {
            UnitName::Auto => By::Auto,
            UnitName::Lines => By::Lines,
            UnitName::Tokens => By::Tokens,
            UnitName::Chars => By::Chars,
            UnitName::Bytes => By::Bytes,
            UnitName::Syntax => By::Syntax,
        }
    }
}

#[derive(clap::Args, Debug)]
#[command(next_help_heading = "Judging")]
pub(crate) struct Judging {
    /// A try fails if its output matches, whatever its exit status [default: if it fails as the first run did]
    #[arg(long = "match", value_name = "REGEX", value_parser = pattern)]
    pattern: Option<Regex>,
    /// The command is a judge: exit status 0 still fails, 125 cannot tell, any other passes
    #[arg(long, conflicts_with = "pattern")]
    script: bool,
    /// For a flaky command: a try fails if any of N runs does
    #[arg(long, value_name = "N", default_value = "1")]
    repeat: NonZeroUsize,
}

fn pattern(text: &str) -> Result<Regex, regex::Error> {
    RegexBuilder::new(text).multi_line(true).crlf(true).build()
}

/// The first run that failed, and how.
pub(crate) struct Learnt {
    pub(crate) failure: Failure,
    pub(crate) run: Finished,
}

impl Judging {
    /// Whether the user said what a failure is.
    pub(crate) fn is_explicit(&self) -> bool {
        self.script || self.pattern.is_some()
    }

    /// Runs the original, which the user knows as `what`, and learns how it fails.
    pub(crate) fn learn(
        &self,
        what: &str,
        is_edited: impl Fn(&str) -> bool,
        console: &crate::console::Console,
        mut run: impl FnMut() -> anyhow::Result<Finished>,
    ) -> anyhow::Result<Learnt> {
        let (mut learnt, mut last, mut failed) = (None::<Learnt>, None, 0);
        for _ in 0..self.repeat.get() {
            let finished = run()?;
            let seen = observed(&finished);
            let failure = match (&learnt, &self.pattern) {
                (Some(learnt), _) => Some(learnt.failure.clone()),
                (None, Some(pattern)) => Some(Failure::matching(pattern.clone(), seen.ending)),
                (None, None) if self.script => Some(Failure::by_script()),
                (None, None) => Failure::learn(&seen, &is_edited),
            };
            match failure.filter(|failure| failure.judge(&seen) == Outcome::Fail) {
                Some(failure) => {
                    failed += 1;
                    learnt.get_or_insert(Learnt {
                        failure,
                        run: finished,
                    });
                }
                None => last = Some(finished),
            }
        }
        let Some(learnt) = learnt else {
            let last = last.expect("a run that did not fail was kept");
            let advice = match &self.pattern {
                Some(pattern) => format!("its output does not match `{pattern}`"),
                None if self.script => "with --script, exit status 0 means that it still fails".to_owned(),
                None => "if the failure is wrong output, use --match or --script; if it comes and goes, --repeat".to_owned(),
            };
            anyhow::bail!(
                "{what} does not fail ({}): {advice}{}",
                last.exit,
                last_lines(&last)
            );
        };
        if failed < self.repeat.get() {
            console.warn(format!(
                "the command is flaky: {what} failed in {failed} of {0} runs, so a try counts as failing if any of {0} runs fails",
                self.repeat
            ));
        }
        Ok(learnt)
    }

    /// The outcome of up to `--repeat` runs: failing if any fails, passing if all pass.
    pub(crate) fn repeated(
        &self,
        mut run: impl FnMut() -> anyhow::Result<Outcome>,
    ) -> anyhow::Result<Outcome> {
        let mut overall = Outcome::Pass;
        for _ in 0..self.repeat.get() {
            match run()? {
                Outcome::Fail => return Ok(Outcome::Fail),
                Outcome::Unresolved => overall = Outcome::Unresolved,
                Outcome::Pass => {}
            }
        }
        Ok(overall)
    }

    /// The error for a result that, run once more, did not do what it did before.
    pub(crate) fn flaky(&self, what: &str) -> anyhow::Error {
        anyhow::anyhow!(
            "the command is flaky: {what} when run again. Use --repeat {} to run each try that many times, \
             or raise --timeout if runs come near it",
            self.repeat.get().saturating_mul(5)
        )
    }
}

pub(crate) fn observed(finished: &Finished) -> Observed<'_> {
    let ending = match finished.exit {
        Exit::Code(status) => Ending::Status(status),
        Exit::Signal(signal) => Ending::Signal(signal),
        Exit::TimedOut => Ending::TimedOut,
    };
    Observed {
        ending,
        stdout: &finished.stdout.bytes,
        stderr: &finished.stderr.bytes,
    }
}

/// The time limit for tries when the user gave none. It is generous, because a failing try that is
/// cut short would make the result depend on the machine's load.
pub(crate) fn time_limit_after(first: &Finished) -> Duration {
    match first.exit {
        Exit::TimedOut => first.elapsed,
        _ => first.elapsed * 10 + Duration::from_secs(2),
    }
}

/// The end of what a run printed, to follow a message.
pub(crate) fn last_lines(finished: &Finished) -> String {
    const SHOWN: usize = 8;
    let stream = if finished.stderr.bytes.is_empty() {
        &finished.stdout
    } else {
        &finished.stderr
    };
    let text = stream.text();
    let lines: Vec<_> = text
        .lines()
        .filter(|line| !line.trim().is_empty())
        .collect();
    let last = lines[lines.len().saturating_sub(SHOWN)..].iter();
    last.map(|line| format!("\n  | {}", mergelens_reports::terminal::clipped(line, 200)))
        .collect()
}
