//! Decides how each mutation is built into the program behind a switch.
//!
//! Most are switched by *copying*: some expression around the edit, its site, becomes a choice
//! between itself and a copy with the plain edit made. The copy is the plain edit's own text, so it
//! groups and behaves as that would, and an error inside it is an error of the plain edit.

mod builder;
mod constants;
mod inference;
mod replacing;
mod shapes;
mod site;
mod tree;
mod variables;

pub(crate) use site::encode;
pub(crate) use tree::Tree;
pub(crate) use variables::Variables;

use serde::{Deserialize, Serialize};
use std::ops::Range;

/// One small edit of a file.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Mutation {
    /// The bytes to replace.
    pub range: Range<usize>,
    /// What takes their place in the plain edit.
    pub replacement: String,
    /// What those bytes are.
    pub change: Change,
}

impl Mutation {
    /// The file's text with the plain edit made.
    pub fn apply(&self, text: &str) -> String {
        [
            &text[..self.range.start],
            &self.replacement,
            &text[self.range.end..],
        ]
        .concat()
    }
}

/// What a mutation replaces.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Change {
    /// An expression or a part of one, which keeps its type.
    Expression,
    /// Likewise, by other variables. Their types and lifetimes may clash far from here.
    Exchange,
    /// Part of an expression, which becomes another type of range or iterator.
    Retyped,
    /// A binary operator, by another. The operands may regroup.
    Operator,
    /// A whole statement with its semicolon, by nothing.
    Statement,
    /// A match arm that has no guard, by nothing.
    Arm,
    /// All the statements of a function, by a value.
    Body,
}

/// The ways to switch one mutation.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Encodings {
    /// The best first. Each is tried if the one before it does not compile.
    pub(crate) encodings: Vec<Encoding>,
    /// The plain edit does not compile.
    pub(crate) unviable: bool,
    /// The compiler evaluates it.
    pub(crate) constant: bool,
    /// It changes which paths there are, so it can cause errors far from itself.
    pub(crate) reroutes: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Encoding {
    pub(crate) start: usize,
    pub(crate) end: usize,
    pub(crate) form: SwitchForm,
    /// Whether the site's type is set by what is around it, so that a copy of another type is wrong.
    pub(crate) typed: bool,
}

/// The text around a site. Outer forms come first, for sites of one range.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) enum SwitchForm {
    /// `match pick { 1 => return id::<TYPE>(COPY), _ => {} }` at a function's start. With the type
    /// named, one wrong value does not hide the errors of the others.
    Return { ty: Option<String> },
    /// `Items::Original(SITE)` as the tail of a function that returns `impl Iterator`, and a return
    /// of `Items::Few` at the function's start, inside the `variant` that the tail has.
    Items { function: usize, variant: String },
    /// `if !on` after an arm's pattern.
    Guard,
    /// `match pick { 0 => { SITE }, 1 => { COPY } }`
    Statement,
    /// [`SwitchForm::Labelled`] with each side made a variant of one iterator type.
    Iterator,
    /// `'s: { if on { break 's COPY } SITE }`. The site's temporaries live as long as they did.
    Labelled,
    /// `match pick { 0 => SITE, 1 => COPY }`. Both sides are coerced to the type that is expected.
    Arms { parenthesized: bool },
    /// `{ let t; match pick { 0 => t = SITE, 1 => t = COPY } t }`. A copy that does not compile
    /// leaves the type of `t` known, so the compiler goes on to find the other errors.
    Assigned,
    /// `match (A, B) { (l, r) => .. }` around [`SwitchForm::Assigned`] of `l + r`. Nothing is copied.
    Bound { operator: (usize, usize) },
    /// `flip(n, A == B)`
    Flip,
    /// `const M: TYPE = COPY;` at `after`, and `match pick { 1 => M, _ => NAME }` at each of the `uses`.
    /// With none, a constant that fails to evaluate unless `M == NAME`.
    Constant {
        name: String,
        ty: String,
        after: usize,
        uses: Vec<(usize, usize)>,
    },
}
