//! Learning how a run fails, and telling whether another fails in the same way.
//!
//! This keeps a search from sliding into a different bug, which is what usually happens when any
//! failure will do: most mangled inputs fail somehow.

mod clue;
mod tests_failed;

use std::fmt;

use regex::bytes::Regex;

use crate::Outcome;
use clue::Clue;
pub use tests_failed::FailedTests;

/// How a run ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Ending {
    /// With this exit status.
    Status(i32),
    /// By this signal.
    Signal(i32),
    /// It was stopped at its time limit.
    TimedOut,
}

/// What was seen of one run.
#[derive(Clone, Copy, Debug)]
pub struct Observed<'a> {
    /// How it ended.
    pub ending: Ending,
    /// Its standard output.
    pub stdout: &'a [u8],
    /// Its standard error.
    pub stderr: &'a [u8],
}

impl Observed<'_> {
    fn matches(&self, pattern: &Regex) -> bool {
        pattern.is_match(self.stderr) || pattern.is_match(self.stdout)
    }

    fn succeeded(&self) -> bool {
        self.ending == Ending::Status(0)
    }
}

/// One way of failing.
#[derive(Clone, Debug)]
pub struct Failure(Kind);

#[derive(Clone, Debug)]
enum Kind {
    Hang,
    Learnt {
        ending: Ending,
        clue: Option<Clue>,
        moving: bool,
    },
    Matching {
        pattern: Regex,
        hangs: bool,
    },
    Script,
}

/// The exit status by which a judge script says that it cannot tell, as for `git bisect run`.
const CANNOT_TELL: i32 = 125;

impl Failure {
    /// Learns from a run: its ending, and the panic's location or the line that names the error,
    /// with numbers and paths masked. `None` if the run succeeded.
    ///
    /// `is_edited` tells whether a source file changes between tries. A panic in such a file is
    /// known by its message instead, since its line moves.
    pub fn learn(run: &Observed, is_edited: impl Fn(&str) -> bool) -> Option<Self> {
        if run.ending == Ending::TimedOut {
            return Some(Self(Kind::Hang));
        }
        let moving =
            matches!(Clue::find(run, false), Some(Clue::Panic { file, .. }) if is_edited(&file));
        (!run.succeeded()).then(|| {
            Self(Kind::Learnt {
                ending: run.ending,
                clue: Clue::find(run, moving),
                moving,
            })
        })
    }

    /// A run fails if either of its output streams matches, whatever its exit status.
    /// It may time out only if the `first` run did.
    pub fn matching(pattern: Regex, first: Ending) -> Self {
        Self(Kind::Matching {
            pattern,
            hangs: first == Ending::TimedOut,
        })
    }

    /// The command is itself a judge: exit status 0 still fails, 125 cannot tell, others pass.
    pub fn by_script() -> Self {
        Self(Kind::Script)
    }

    /// Whether the failure is that the run does not end.
    pub fn is_hang(&self) -> bool {
        matches!(self.0, Kind::Hang)
    }

    /// Compares a run with this failure.
    pub fn judge(&self, run: &Observed) -> Outcome {
        let same = match (&self.0, run.ending) {
            (Kind::Hang, ending) => ending == Ending::TimedOut,
            (
                Kind::Matching {
                    pattern,
                    hangs: true,
                },
                _,
            ) => run.matches(pattern),
            (_, Ending::TimedOut) => false,
            (Kind::Script, Ending::Status(0)) => return Outcome::Fail,
            (Kind::Script, Ending::Status(CANNOT_TELL) | Ending::Signal(_)) => {
                return Outcome::Unresolved;
            }
            (Kind::Script, Ending::Status(_)) => return Outcome::Pass,
            (Kind::Matching { pattern, .. }, _) => run.matches(pattern),
            (
                Kind::Learnt {
                    ending,
                    clue,
                    moving,
                },
                _,
            ) => *ending == run.ending && *clue == Clue::find(run, *moving),
        };
        match same {
            true => Outcome::Fail,
            false if run.succeeded() => Outcome::Pass,
            false => Outcome::Unresolved,
        }
    }
}

/// Equal for runs that were learnt as the same failure, so it can name a group of them.
impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match &self.0 {
            Kind::Hang => f.write_str("a hang"),
            Kind::Learnt {
                ending, clue: None, ..
            } => write!(f, "{ending}"),
            Kind::Learnt {
                ending,
                clue: Some(clue),
                ..
            } => write!(f, "{ending}, {clue}"),
            Kind::Matching { pattern, .. } => write!(f, "output that matches `{pattern}`"),
            Kind::Script => f.write_str("exit status 0 from the script"),
        }
    }
}

impl fmt::Display for Ending {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Status(status) => write!(f, "exit status {status}"),
            Self::Signal(signal) => write!(f, "signal {signal}"),
            Self::TimedOut => f.write_str("a timeout"),
        }
    }
}
