//! Mutation operators, the order of trials and the mutation score.

mod operators;
mod statements;
mod trials;

pub use operators::{InvalidErrorValue, Mutant, Operators, UnknownOperator, find_mutants};
pub use statements::{Statement, find_statements};
pub use trials::{Fate, Lab, Reach, Suspect, Verdict, judge};
