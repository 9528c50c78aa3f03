//! Tests that need no compiler. The `mutate` crate's tests compile what the rewriter writes.

mod plans;
mod sources;
