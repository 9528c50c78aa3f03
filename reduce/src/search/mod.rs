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
#[non_exhaustive]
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
pub fn ddmin<T: Clone>(units: &[T], mut judge: impl FnMut(&[T]) -> Outcome) -> Vec<T> {
    let pick =
        |kept: &Selection| -> Vec<T> { kept.iter().map(|unit| units[unit].clone()).collect() };
    // The driver has a cache too, but its judges must be shared between threads.
    let mut known = HashMap::new();
    let mut search = Ddmin::new(Selection::all(units.len()));
    while let Some((kept, _)) = search.proposal() {
        let outcome = *known
            .entry(kept.clone())
            .or_insert_with(|| judge(&pick(&kept)));
        search.advance(kept, outcome);
    }
    pick(search.kept())
}
