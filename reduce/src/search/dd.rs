//! Isolation, the `dd` of Zeller and Hildebrandt: move the passing side up and the failing side
//! down until the edits between them are 1-minimal.
//!
//! Every try that passes or fails moves one side, so without unresolved tries it is a binary search.

use super::{Move, Outcome, Search, Selection};

#[derive(Clone)]
pub(crate) struct Dd {
    passing: Selection,
    failing: Selection,
    parts: usize,
    /// Each part has two turns: added to the passing side, then taken from the failing side.
    turn: usize,
}

impl Dd {
    /// With none of the `count` edits the input passes, and with all of them it fails.
    pub(crate) fn new(count: usize) -> Self {
        Self {
            passing: Selection::default(),
            failing: Selection::all(count),
            parts: count.min(2),
            turn: 0,
        }
    }

    pub(crate) fn passing(&self) -> &Selection {
        &self.passing
    }

    pub(crate) fn between(&self) -> Selection {
        self.failing.without(&self.passing)
    }

    fn adds(&self) -> bool {
        self.turn.is_multiple_of(2)
    }

    fn split(&mut self, parts: usize) {
        self.parts = parts.max(2).min(self.between().len());
        self.turn = 0;
    }
}

impl Search for Dd {
    fn proposal(&self) -> Option<(Selection, Move)> {
        let (index, parts) = (self.turn / 2, self.parts);
        if parts < 2 || index == parts {
            return None;
        }
        let part = self.between().part(index, parts);
        Some(if self.adds() {
            (self.passing.with(&part), Move::Add { index, parts })
        } else {
            (self.failing.without(&part), Move::Remove { index, parts })
        })
    }

    fn advance(&mut self, tried: Selection, outcome: Outcome) {
        match outcome {
            Outcome::Pass => self.passing = tried,
            Outcome::Fail => self.failing = tried,
            Outcome::Unresolved => {
                self.turn += 1;
                if self.turn == 2 * self.parts && self.parts < self.between().len() {
                    self.split(2 * self.parts);
                }
                return;
            }
        }
        let only_the_part_is_left = self.adds() == (outcome == Outcome::Fail);
        self.split(if only_the_part_is_left {
            2
        } else {
            self.parts - 1
        });
    }

    fn chance_of_failing(&self) -> f64 {
        1.0 / self.parts as f64
    }

    fn refusal(&self) -> Outcome {
        if self.parts == 2 {
            Outcome::Pass
        } else {
            Outcome::Unresolved
        }
    }

    fn kept(&self) -> &Selection {
        &self.failing
    }
}
