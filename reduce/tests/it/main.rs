//! The searches and the cuts, through the public interface.

mod cuts;
mod failures;
mod hunks;
mod isolation;
mod properties;
mod steps;
mod support;
mod tries;
