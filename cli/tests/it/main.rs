//! The programs, driven as a user would.

mod changes;
mod data;
mod merge;
mod scenario;
mod shrink;
mod slice;
mod suite;
mod support;
mod usage;
