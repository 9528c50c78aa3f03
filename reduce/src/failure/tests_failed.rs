//! The failure of `cargo test`: that the same tests fail, whatever their messages and lines.

use std::collections::BTreeSet;
use std::fmt;
use std::sync::LazyLock;

use regex::Regex;

use super::clue::{pattern, plain_text};
use super::{Ending, Observed};
use crate::Outcome;

/// A test's line in the harness's usual output, in its terse output, or in cargo-nextest's.
static VERDICT: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"(?m)^test (?<a>.+?)(?: - should panic)? \.\.\. (?:(?<ok>ok)|FAILED)",
        r"|^(?<b>\S.*) --- FAILED",
        r"|^ +(?:(?<pass>PASS)|FAIL) \[.*?\] (?:\(.*?\) )?(?<c>.+)",
    ))
});
/// The closing list, which is whole even where tests printed into their own lines.
static FAILURES: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?m)^failures:\n((?:    .+\n)+)\ntest result"));
static DOCTEST_LINE: LazyLock<Regex> = LazyLock::new(|| pattern(r" ?\(line [0-9]+\).*"));

/// Tests that failed together.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FailedTests(BTreeSet<String>);

#[derive(Default)]
struct Verdicts {
    failed: BTreeSet<String>,
    passed: BTreeSet<String>,
}

impl Verdicts {
    fn read(run: &Observed) -> Self {
        let mut verdicts = Self::default();
        let name = |text: &str| DOCTEST_LINE.replace(text.trim(), "").into_owned();
        for text in [run.stdout, run.stderr].map(plain_text) {
            for line in VERDICT.captures_iter(&text) {
                let passed = line.name("ok").or(line.name("pass")).is_some();
                let set = if passed {
                    &mut verdicts.passed
                } else {
                    &mut verdicts.failed
                };
                set.extend(
                    ["a", "b", "c"]
                        .iter()
                        .find_map(|group| line.name(group))
                        .map(|found| name(found.as_str())),
                );
            }
            for list in FAILURES.captures_iter(&text) {
                verdicts.failed.extend(list[1].lines().map(name));
            }
        }
        verdicts
    }
}

impl FailedTests {
    /// The tests that a run's output lists as failed, if it lists any.
    pub fn learn(run: &Observed) -> Option<Self> {
        let failed = Verdicts::read(run).failed;
        (!failed.is_empty() && matches!(run.ending, Ending::Status(1..))).then_some(Self(failed))
    }

    /// Their names, sorted. Those of doctests have no line number.
    fn names(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(String::as_str)
    }

    /// Whether one of them is an example in a doc comment.
    pub fn has_doctest(&self) -> bool {
        self.names().any(|name| name.contains(".rs -"))
    }

    /// Leaves out the tests that fail in `run` too and returns them, unless that would leave none.
    pub fn excuse(&mut self, run: &Observed) -> Vec<String> {
        let failed = Verdicts::read(run).failed;
        if self.0.is_subset(&failed) {
            return Vec::new();
        }
        self.0
            .extract_if(.., |name| failed.contains(name))
            .collect()
    }

    /// A run fails if all these tests fail, and passes if all of them pass. Other tests do not
    /// count: new ones fail wherever what they test is left out.
    pub fn judge(&self, run: &Observed) -> Outcome {
        let Verdicts { failed, passed } = Verdicts::read(run);
        // Terse output names no passing test; then it must do that every test binary reached its end.
        let all_ran = || {
            let text = plain_text(run.stdout);
            let count = |start| text.lines().filter(|line| line.starts_with(start)).count();
            passed.is_empty() && !failed.is_empty() && count("running ") == count("test result")
        };
        if run.ending == Ending::TimedOut {
            Outcome::Unresolved
        } else if self.0.is_subset(&failed) {
            Outcome::Fail
        } else if self.0.is_disjoint(&failed)
            && (run.succeeded() || self.0.is_subset(&passed) || all_ran())
        {
            Outcome::Pass
        } else {
            Outcome::Unresolved
        }
    }
}

impl fmt::Display for FailedTests {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        const SHOWN: usize = 5;
        f.write_str(&self.names().take(SHOWN).collect::<Vec<_>>().join(", "))?;
        match self.0.len().saturating_sub(SHOWN) {
            0 => Ok(()),
            more => write!(f, " and {more} more"),
        }
    }
}
