//! Rewrites Rust source with coverage probes and mutant switches.

mod plan;
mod source;
mod table;

pub use plan::{Mutation, Options, Plan};
pub use source::{ModuleRef, ParseError, Source};
pub use table::{CompileError, Condition, Element, Function, Skipped, Switch};
