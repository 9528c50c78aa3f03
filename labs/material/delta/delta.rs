//! Your searches. They are graded without the library, so they can use only `crate::outcome` and
//! `std`.

#[allow(unused_imports)]
use crate::outcome::{Outcome, Test};

/// Whether `units` fails, and no longer does when any one unit is taken out.
pub(crate) fn is_one_minimal(units: &[usize], test: Test) -> bool {
    let _ = (units, test);
    false
}

/// A 1-minimal failing part of `units`. The whole fails, and the empty set passes.
pub(crate) fn ddmin(units: &[usize], test: Test) -> Vec<usize> {
    let _ = test;
    units.to_vec()
}

/// A passing set, and a failing set that contains it, whose difference is 1-minimal. All of `units`
/// fails, and the empty set passes.
pub(crate) fn isolate(units: &[usize], test: Test) -> (Vec<usize>, Vec<usize>) {
    let _ = test;
    (Vec::new(), units.to_vec())
}
