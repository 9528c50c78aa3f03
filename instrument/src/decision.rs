//! Decisions, and masking MC/DC over the ways in which they were evaluated.
//!
//! A condition's value is *shown* to matter by an evaluation in which nothing masks it: changing it
//! alone could have changed the outcome. In `a && b`, a false `b` masks `a`; in `a || b`, a true one
//! does. Masking MC/DC asks that both values of every condition be shown.

use serde::{Deserialize, Serialize};

/// A whole `if`, `while` or guard condition.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Decision {
    /// Its first line.
    pub line: u32,
    /// The function around it.
    pub function: String,
    /// Its source, on one line.
    pub text: String,
    /// The operands of its `&&`, `||` and `!`, in source order.
    pub conditions: Vec<Operand>,
    /// Every way through it.
    pub evaluations: Vec<Evaluation>,
}

/// One condition of a decision.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Operand {
    /// Its first line.
    pub line: u32,
    /// Its source, on one line.
    pub text: String,
}

/// One way through a decision.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Evaluation {
    /// The slot that counts it.
    pub slot: u32,
    /// A slot whose count must be taken from that.
    pub minus: Option<u32>,
    /// What the decision came to.
    pub outcome: bool,
    /// The conditions that are not masked, by index, with their values.
    pub shows: Vec<(usize, bool)>,
}

/// The shape of a decision. Conditions are numbered in source order.
pub(crate) enum Formula {
    Condition(usize),
    Not(Box<Formula>),
    /// `left && right` if `goes_on` is true, else `left || right`.
    Lazy {
        goes_on: bool,
        left: Box<Formula>,
        right: Box<Formula>,
    },
}

/// A way through a formula.
pub(crate) struct Path {
    /// The value of each condition that is evaluated, in order.
    pub(crate) values: Vec<(usize, bool)>,
    pub(crate) shows: Vec<(usize, bool)>,
    pub(crate) outcome: bool,
}

impl Formula {
    /// All paths, sorted by their values, or `None` if there are more than `limit`.
    pub(crate) fn paths(&self, limit: usize) -> Option<Vec<Path>> {
        let mut paths = match self {
            &Formula::Condition(index) => [false, true]
                .map(|value| Path {
                    values: vec![(index, value)],
                    shows: vec![(index, value)],
                    outcome: value,
                })
                .into(),
            Formula::Not(inner) => inner
                .paths(limit)?
                .into_iter()
                .map(|path| Path {
                    outcome: !path.outcome,
                    ..path
                })
                .collect(),
            Formula::Lazy {
                goes_on,
                left,
                right,
            } => {
                let (open, mut paths): (Vec<Path>, Vec<Path>) = left
                    .paths(limit)?
                    .into_iter()
                    .partition(|path| path.outcome == *goes_on);
                let rights = right.paths(limit)?;
                if paths.len() + open.len() * rights.len() > limit {
                    return None;
                }
                for (left, right) in open
                    .iter()
                    .flat_map(|left| rights.iter().map(move |right| (left, right)))
                {
                    let unmasked = if right.outcome == *goes_on {
                        &left.shows[..]
                    } else {
                        &[]
                    };
                    paths.push(Path {
                        values: [&left.values[..], &right.values].concat(),
                        shows: [unmasked, &right.shows].concat(),
                        outcome: right.outcome,
                    });
                }
                paths
            }
        };
        paths.sort_by(|a, b| a.values.cmp(&b.values));
        Some(paths)
    }
}

/// What each condition adds to a sum when it is true, so that the sum is the index of the path
/// taken (Ball and Larus's path numbering): the number of ways on from its being false.
pub(crate) fn weights(paths: &[Path], conditions: usize) -> Vec<u32> {
    let weight = |index: usize| {
        let (first, at) = paths.iter().find_map(|path| {
            Some((
                path,
                path.values
                    .iter()
                    .position(|&value| value == (index, false))?,
            ))
        })?;
        Some(
            paths
                .iter()
                .filter(|path| path.values.starts_with(&first.values[..=at]))
                .count() as u32,
        )
    };
    (0..conditions)
        .map(|index| weight(index).expect("every condition is false on some path"))
        .collect()
}
