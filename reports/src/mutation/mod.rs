//! The result of `mutate`.

mod json;
mod text;
mod tools;

use mergelens_coverage_data::MutationRun;

/// A mutation run, ready to render.
#[derive(Clone, Copy)]
pub struct Mutation<'a>(pub &'a MutationRun);
