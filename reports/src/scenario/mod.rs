//! Editing scenarios: their time-lines, the index of a folder, and the results of a run.

mod axis;
mod chips;
mod diagram;
mod index;
mod results;

pub use diagram::diagram;
pub use index::{Listed, coverage_json, coverage_phrase, index};
pub use results::Results;
