//! Shrinking as group testing: ask only questions whose answer is about even odds.
//!
//! The scan goes from the end, because later units tend to depend on earlier ones. If needed units
//! lie a mean of g apart, a run of ln 2 × g units holds none with probability one half, so that is
//! the run to drop. A success doubles the run; a refusal is bisected down to the needed unit.
//! Finding k needed units among n takes about k × (log₂(n/k) + 3) tries.
//!
//! A unit counts as needed only once deleting it alone was refused. So a scan that deletes nothing
//! proves the result 1-minimal, and the caller repeats scans until one does.

use std::f64::consts::LN_2;

use super::{Move, Outcome, Search, Selection};

/// One scan over the units.
#[derive(Clone)]
pub(crate) struct Scan {
    kept: Selection,
    /// The scan has yet to reach this many of `kept`, from its start.
    ahead: usize,
    phase: Phase,
    dropped: usize,
    needed: usize,
    /// Needed units that lie right before another needed one.
    adjacent: usize,
    /// Whether the unit that the scan passed last was needed.
    at_needed: bool,
}

#[derive(Clone, Copy)]
enum Phase {
    /// Halve what is ahead until something is refused; nothing is known yet.
    Halve,
    /// Drop the unit right before a needed one, alone.
    Neighbour,
    /// Drop this many.
    Run(usize),
    /// This many of the next units cannot all go.
    Bisect(usize),
}

impl Scan {
    /// For units that no search has seen: most can go.
    pub(crate) fn fresh(kept: Selection) -> Self {
        Self::new(kept, Phase::Halve)
    }

    /// For units that survived a scan: most are needed.
    pub(crate) fn again(kept: Selection) -> Self {
        Self::new(kept, Phase::Run(1))
    }

    fn new(kept: Selection, phase: Phase) -> Self {
        Self {
            ahead: kept.len(),
            kept,
            phase,
            dropped: 0,
            needed: 0,
            adjacent: 0,
            at_needed: false,
        }
    }

    /// How many units the next try drops.
    fn run(&self) -> usize {
        match self.phase {
            Phase::Halve => self.ahead.div_ceil(2),
            Phase::Neighbour => 1,
            // A short remainder is not worth a try of its own.
            Phase::Run(run) if run * 3 >= self.ahead * 2 => self.ahead,
            Phase::Run(run) => run,
            Phase::Bisect(suspects) => suspects / 2,
        }
    }

    fn even_odds(&self) -> Phase {
        let gap = (self.dropped + 1) as f64 / (self.needed - self.adjacent) as f64;
        Phase::Run(((LN_2 * gap).round() as usize).max(1))
    }

    /// Probes the neighbour for as long as needed units have come in clusters.
    fn after_needed(&self) -> Phase {
        if 2 * (self.adjacent + 1) > self.needed {
            Phase::Neighbour
        } else {
            self.even_odds()
        }
    }

    /// Goes on from knowing that the next `suspects` units cannot all go.
    fn narrow(&mut self, suspects: usize) -> Phase {
        if suspects > 1 {
            return Phase::Bisect(suspects);
        }
        self.ahead -= 1;
        self.needed += 1;
        self.adjacent += usize::from(self.at_needed);
        self.at_needed = true;
        self.after_needed()
    }
}

impl Search for Scan {
    fn proposal(&self) -> Option<(Selection, Move)> {
        if self.ahead == 0 {
            return None;
        }
        let count = self.run();
        let step = match self.phase {
            Phase::Bisect(_) => Move::Bisect { count },
            _ => Move::Drop { count },
        };
        Some((
            self.kept
                .without(&self.kept.slice(self.ahead - count..self.ahead)),
            step,
        ))
    }

    fn advance(&mut self, tried: Selection, outcome: Outcome) {
        let run = self.run();
        if outcome != Outcome::Fail {
            self.phase = self.narrow(run);
            return;
        }
        self.kept = tried;
        self.ahead -= run;
        self.dropped += run;
        self.at_needed = false;
        self.phase = match self.phase {
            Phase::Halve => Phase::Halve,
            Phase::Neighbour => self.even_odds(),
            Phase::Run(_) => Phase::Run(run * 2),
            Phase::Bisect(suspects) => self.narrow(suspects - run),
        };
    }

    fn chance_of_failing(&self) -> f64 {
        match self.phase {
            Phase::Neighbour | Phase::Run(1) => {
                1.0 - (self.adjacent + 1) as f64 / (self.needed + 2) as f64
            }
            _ => 0.5,
        }
    }

    fn kept(&self) -> &Selection {
        &self.kept
    }
}
