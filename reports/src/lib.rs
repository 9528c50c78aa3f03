//! Renderings of Mergelens results for terminals and tools.
//!
//! Every function here turns a result into a string. Terminal text carries ANSI styles, which the
//! caller strips where colour is off.

pub mod coverage;
pub mod markup;
pub mod merge;
pub mod scenario;
pub mod shrinking;
pub mod terminal;

pub use terminal::printable;
