//! The searches. They know units only by number, and learn about them only from a judge.

mod ddmin;
mod selection;

use std::collections::HashMap;

use ddmin::Ddmin;
use selection::Selection;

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

/// Shrinks `units`, which must fail, to a sublist that fails and from which no single unit can go.
///
/// `judge` sees units in their original order. It is never asked twice about the same units, nor
/// about the whole list, and it may be asked about the empty one.
pub fn ddmin<T: Clone>(units: &[T], mut judge: impl FnMut(&[T]) -> Outcome) -> Vec<T> {
    let pick = |kept: &Selection| {
        kept.iter()
            .map(|unit| units[unit].clone())
            .collect::<Vec<T>>()
    };
    let mut search = Ddmin::new(units.len());
    let mut known = HashMap::new();
    while let Some(kept) = search.proposal() {
        let outcome = *known
            .entry(kept.clone())
            .or_insert_with(|| judge(&pick(&kept)));
        search.advance(kept, outcome);
    }
    pick(search.kept())
}
