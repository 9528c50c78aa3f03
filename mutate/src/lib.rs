//! Mutation operators, the order of trials and the mutation score.
