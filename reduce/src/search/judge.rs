//! What a search asks of its caller, and what it tells it.

use std::fmt;

use super::Selection;

/// What one try showed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Outcome {
    /// The failure is gone.
    Pass,
    /// It fails in the same way as the original.
    Fail,
    /// It fails in another way, is invalid, does not build or timed out.
    Unresolved,
}

/// Tries candidates of type `C`. A `Fn(&C) -> Outcome` is a judge with one job.
pub trait Judge<C>: Sync {
    /// What ends the search early, such as an interrupt.
    type Error: Send;

    /// Tries one candidate. Calls that overlap in time have different values of `job`, all below
    /// [`jobs`](Self::jobs).
    fn run(&self, candidate: &C, job: usize) -> Result<Outcome, Self::Error>;

    /// How many tries may run at once.
    fn jobs(&self) -> usize {
        1
    }

    /// Hears of each step that the search takes, in an order that does not depend on `jobs`.
    /// A candidate that fails is the best so far; in isolation, so is one that passes.
    fn observe(&self, _candidate: &C, _step: &Step) -> Result<(), Self::Error> {
        Ok(())
    }
}

impl<C, F: Fn(&C) -> Outcome + Sync> Judge<C> for F {
    type Error = std::convert::Infallible;

    fn run(&self, candidate: &C, _job: usize) -> Result<Outcome, Self::Error> {
        Ok(self(candidate))
    }
}

/// One question of a search, with its answer.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Step<'a> {
    /// The kind of unit, in the plural: "lines".
    pub unit: &'static str,
    /// How many units this pass began with.
    pub units: usize,
    /// Those that the candidate has.
    pub selection: &'a Selection,
    /// Why the search chose them.
    pub action: Move,
    /// The answer.
    pub outcome: Outcome,
    /// Where the answer came from.
    pub source: Source,
}

/// Where an outcome came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    /// The judge.
    Run,
    /// An earlier try with the same content.
    Cache,
    /// The candidate is not valid in the input's format, so it was not run.
    Invalid,
}

/// How a search made a candidate. Indices count from 0, and are displayed from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each variant's line explains its fields")]
pub enum Move {
    /// Kept only part `index` of `parts`.
    Part { index: usize, parts: usize },
    /// Kept all but part `index` of `parts`.
    Complement { index: usize, parts: usize },
    /// Dropped `count` units.
    Drop { count: usize },
    /// Dropped `count` units, half of a run that could not go.
    Bisect { count: usize },
    /// Added part `index` of `parts` to the passing side.
    Add { index: usize, parts: usize },
    /// Took part `index` of `parts` from the failing side.
    Remove { index: usize, parts: usize },
}

impl fmt::Display for Move {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Self::Part { index, parts } => write!(f, "part {} of {parts}", index + 1),
            Self::Complement { index, parts } => write!(f, "complement {} of {parts}", index + 1),
            Self::Drop { count } => write!(f, "drop {count}"),
            Self::Bisect { count } => write!(f, "bisect: drop {count}"),
            Self::Add { index, parts } => write!(f, "passing + part {} of {parts}", index + 1),
            Self::Remove { index, parts } => write!(f, "failing - part {} of {parts}", index + 1),
        }
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(match self {
            Self::Pass => "pass",
            Self::Fail => "fail",
            Self::Unresolved => "unresolved",
        })
    }
}
