//! Renderings of Mergelens results for terminals and tools.
//!
//! Every function here turns a result into a string. Terminal text carries ANSI styles, which the
//! caller strips where colour is off.

pub mod coverage;
mod csv;
mod findings;
mod json;
pub mod markup;
pub mod merge;
mod mutation;
mod page;
mod position;
mod ranking;
pub mod scenario;
pub mod shrinking;
pub mod slice;
mod source;
pub mod suite;
pub mod terminal;

pub use mutation::Mutation;
pub use ranking::Ranking;
pub use source::patch;
pub use terminal::printable;
