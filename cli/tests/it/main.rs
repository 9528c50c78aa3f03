//! The programs, driven as a user would.

mod changes;
mod shrink;
mod support;
mod usage;
