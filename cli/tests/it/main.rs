//! The programs, driven as a user would.

mod support;
mod usage;
