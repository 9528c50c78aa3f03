//! Groups test failures, weighs evidence and ranks suspicious lines.

mod formula;

pub use formula::{Counts, Formula};
