//! Tests of the subject from outside.

mod laws;
