//! Mutation operators, the order of trials and the mutation score.

mod operators;
mod trials;

pub use operators::{Mutant, Operators, UnknownOperator, find_mutants};
pub use trials::{Fate, Lab, Reach, Suspect, Verdict, judge};
