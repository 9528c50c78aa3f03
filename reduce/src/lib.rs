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

mod search;

pub use search::{Outcome, ddmin};
