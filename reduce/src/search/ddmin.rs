//! The textbook algorithm: Zeller and Hildebrandt, "Simplifying and Isolating Failure-Inducing
//! Input" (2002).
//!
//! Split the units into n parts. Keep a failing part and start again at n = 2; else keep a failing
//! complement and go on with n − 1; else double n. It takes at most |c|² + 3|c| tries. One
//! departure: a last unit is tried for deletion too, since the empty input may fail as well.

use super::{Move, Outcome, Search, Selection};

#[derive(Clone)]
pub(crate) struct Ddmin {
    kept: Selection,
    parts: usize,
    /// Counts through the parts and then through their complements.
    turn: usize,
}

impl Ddmin {
    pub(crate) fn new(kept: Selection) -> Self {
        let mut search = Self {
            kept,
            parts: 0,
            turn: 0,
        };
        search.split(2);
        search
    }

    fn split(&mut self, parts: usize) {
        self.parts = parts.min(self.kept.len());
        // The only part of a single unit is what we have already.
        self.turn = usize::from(self.parts == 1);
    }
}

impl Search for Ddmin {
    fn proposal(&self) -> Option<(Selection, Move)> {
        let parts = self.parts;
        let index = self.turn.checked_rem(parts)?;
        let part = self.kept.part(index, parts);
        match self.turn / parts {
            0 => Some((part, Move::Part { index, parts })),
            1 => Some((self.kept.without(&part), Move::Complement { index, parts })),
            _ => None,
        }
    }

    fn advance(&mut self, tried: Selection, outcome: Outcome) {
        if outcome == Outcome::Fail {
            self.kept = tried;
            self.split(if self.turn < self.parts {
                2
            } else {
                (self.parts - 1).max(2)
            });
            return;
        }
        self.turn += 1;
        if self.turn == 2 * self.parts && self.parts < self.kept.len() {
            self.split(2 * self.parts);
        }
    }

    fn chance_of_failing(&self) -> f64 {
        0.5 / self.parts as f64
    }

    fn kept(&self) -> &Selection {
        &self.kept
    }
}
