//! Builds a cargo project with probes and runs its tests, or any command, under limits.
#![allow(dead_code, unused_imports)]

pub mod process;
