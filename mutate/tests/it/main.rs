//! Tests of the operators, and of the rewriter with their mutants.

mod advice;
mod operators;
mod rewriting;
mod rig;
mod slips;
mod statements;
