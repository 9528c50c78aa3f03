//! Tests of the subject from outside.

mod black_box;
mod laws;
