//! Delta debugging over any list of units, and ways to cut inputs into units.
//!
//! ```
//! use mergelens_reduce::{Outcome, ddmin};
//!
//! let small = ddmin(&[1, 2, 3, 4, 5, 6, 7, 8], |kept| {
//!     if kept.contains(&1) && kept.contains(&7) { Outcome::Fail } else { Outcome::Pass }
//! });
//! assert_eq!(small, [1, 7]);
//! ```
//!
//! | To get | Call |
//! |---|---|
//! | a small failing sublist | the textbook [`ddmin`] |
//! | the same in fewer and parallel tries, also over units that depend on each other | [`minimize`] |
//! | small failing files | [`shrink`] |
//! | the closest passing and failing pair | [`isolate`] |
//! | a judge's verdict from a program's output | [`Failure`], [`FailedTests`] |
//! | the hunks between two versions of a file | [`FileDiff`] |
//!
//! "Small" and "closest" mean 1-minimal: no single unit can go. This crate opens no file and starts
//! no process; a [`Judge`] does that.

mod candidate;
mod cut;
mod failure;
mod isolate;
mod search;
mod shrink;

pub use candidate::{Candidate, Content};
pub use cut::Format;
pub use cut::data::Difference;
pub use cut::hunks::{FileDiff, Hunk, TestCode};
pub use cut::test_code::is_test_file;
pub use failure::{Ending, FailedTests, Failure, Observed};
pub use isolate::{Isolated, isolate};
pub use search::{Algorithm, Judge, Move, Outcome, Selection, Source, Step, ddmin, minimize};
pub use shrink::{By, Options, Shrunk, shrink};
