//! What a test says of a set of units.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Outcome {
    Pass,
    /// The failure that is being studied.
    Fail,
    /// Something else went wrong, so the test cannot tell.
    Unresolved,
}

/// Runs the program on just these units. Their order does not matter.
pub(crate) type Test<'a> = &'a mut dyn FnMut(&[usize]) -> Outcome;
