//! What a plan tells its caller about a file, and what the caller tells it about a failed build.
//!
//! Lines count from 1. Slots are local to the file: add the `first_slot` that it was rendered with.

use serde::{Deserialize, Serialize};
use std::ops::Range;

/// A piece of running code. Elements that surely run together share a slot, and a line may hold several.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Element {
    /// The slot whose count says how often it ran.
    pub slot: u32,
    /// Its line.
    pub line: u32,
    /// The function around it, such as `merge::Window::grow`.
    pub function: String,
    /// Whether the line only frames code, as a signature, `else` or `loop` does. It counts as run,
    /// but is seldom the one at fault.
    pub frame: bool,
}

/// A whole `if`, `while` or guard condition, one evaluation of which can be inverted.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Condition {
    /// This slot counts evaluations, and the next one those that gave true.
    pub slot: u32,
    /// Its first line.
    pub line: u32,
    /// The function around it.
    pub function: String,
    /// Its source, on one line.
    pub text: String,
}

/// A function that is not test code.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Function {
    /// Its path from the crate root, such as `merge::Window::grow`.
    pub name: String,
    /// The line where its signature starts.
    pub first_line: u32,
    /// The line of its closing brace.
    pub last_line: u32,
}

/// Code that has no probe.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Skipped {
    /// Its first line.
    pub line: u32,
    /// Why it has none.
    pub reason: String,
}

/// How a mutation can be tried.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Switch {
    /// It is active while this slot is on, and a test reached it if the slot's count is not zero.
    Slot(u32),
    /// The plain edit does not compile.
    Unviable,
    /// It cannot be switched at run time, so the plain edit needs a build of its own.
    OwnBuild {
        /// A slot that is counted whenever the code runs, if there is one.
        reach: Option<u32>,
    },
}

/// One error of rustc's. Ranges are bytes in the last render of the file.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct CompileError {
    /// Such as `E0308`.
    pub code: Option<String>,
    /// Its first line.
    pub message: String,
    /// The primary spans that lie in this file; there may be none.
    pub primary: Vec<Range<usize>>,
    /// Its other spans in this file, those of notes included.
    pub others: Vec<Range<usize>>,
}
