//! Mutation operators, the order of trials and the mutation score.

mod operators;

pub use operators::{Mutant, Operators, UnknownOperator, find_mutants};
