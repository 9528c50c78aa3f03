//! The searches. They know units only by number, and learn about them only from a judge.
//!
//! Each is a small state machine rather than a loop, so that the driver can copy it and ask what
//! it would try next after an answer that has not come yet.

mod adaptive;
mod dd;
mod ddmin;
mod driver;
mod judge;
mod minimize;
mod selection;

use std::collections::HashMap;

use adaptive::Scan;
pub(crate) use dd::Dd;
use ddmin::Ddmin;
pub(crate) use driver::{Driver, Key, Keyed, Space};
pub use judge::{Judge, Move, Outcome, Source, Step};
pub use minimize::minimize;
pub use selection::Selection;

pub(crate) trait Search: Clone {
    /// The next thing to try, or `None` at the end.
    fn proposal(&self) -> Option<(Selection, Move)>;

    /// Takes the answer to the proposal.
    fn advance(&mut self, tried: Selection, outcome: Outcome);

    /// A guess that steers running ahead, and nothing else.
    fn chance_of_failing(&self) -> f64;

    /// The likelier outcome if the proposal does not fail.
    fn refusal(&self) -> Outcome {
        Outcome::Pass
    }

    /// The smallest selection known to fail.
    fn kept(&self) -> &Selection;
}

/// How to search for a small failing input. Both ways give a 1-minimal result.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Algorithm {
    /// Drops runs whose length follows the density of needed units.
    #[default]
    Adaptive,
    /// The textbook algorithm.
    Ddmin,
}

impl Algorithm {
    pub(crate) fn first_pass<C: Keyed, J: Judge<C>>(
        self,
        driver: &mut Driver<J>,
        units: Selection,
        space: &Space<C>,
    ) -> Result<Selection, J::Error> {
        Ok(match self {
            Self::Adaptive => driver.finish(Scan::fresh(units), space)?.kept().clone(),
            Self::Ddmin => driver.finish(Ddmin::new(units), space)?.kept().clone(),
        })
    }
}

/// A pass over units that were searched before. If it deletes nothing, they are 1-minimal.
/// Right after `ddmin`, all of its single deletions are in the cache.
pub(crate) fn later_pass<C: Keyed, J: Judge<C>>(
    driver: &mut Driver<J>,
    units: Selection,
    space: &Space<C>,
) -> Result<Selection, J::Error> {
    Ok(driver.finish(Scan::again(units), space)?.kept().clone())
}

/// Shrinks `units`, which must fail, to a sublist that fails and from which no single unit can go.
///
/// `judge` sees units in their original order. It is never asked twice about the same units, nor
/// about the whole list, and it may be asked about the empty one.
pub fn ddmin<T: Clone>(units: &[T], judge: impl FnMut(&[T]) -> Outcome) -> Vec<T> {
    let mut list = List {
        units,
        judge,
        known: HashMap::new(),
    };
    let kept = list.finish(Ddmin::new(Selection::all(units.len())));
    list.pick(&kept)
}

/// Gives the same guarantee as [`ddmin`], in far fewer tries.
pub fn adaptive<T: Clone>(units: &[T], judge: impl FnMut(&[T]) -> Outcome) -> Vec<T> {
    let mut list = List {
        units,
        judge,
        known: HashMap::new(),
    };
    let mut kept = list.finish(Scan::fresh(Selection::all(units.len())));
    loop {
        let smaller = list.finish(Scan::again(kept.clone()));
        if smaller == kept {
            return list.pick(&kept);
        }
        kept = smaller;
    }
}

/// A slice with a judge that need not be shared between threads.
struct List<'a, T, F> {
    units: &'a [T],
    judge: F,
    known: HashMap<Selection, Outcome>,
}

impl<T: Clone, F: FnMut(&[T]) -> Outcome> List<'_, T, F> {
    fn pick(&self, kept: &Selection) -> Vec<T> {
        kept.iter().map(|unit| self.units[unit].clone()).collect()
    }

    fn finish(&mut self, mut search: impl Search) -> Selection {
        while let Some((kept, _)) = search.proposal() {
            let outcome = self.known.get(&kept).copied().unwrap_or_else(|| {
                let units = self.pick(&kept);
                (self.judge)(&units)
            });
            self.known.insert(kept.clone(), outcome);
            search.advance(kept, outcome);
        }
        search.kept().clone()
    }
}
