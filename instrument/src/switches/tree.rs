//! A file's expressions as a flat table with links to their parents, holding what the choice of a
//! site depends on.

use super::constants::Constant;
use crate::probes::Repetition;
use std::collections::HashMap;
use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum ExprKind {
    Literal,
    /// A name, field, element or `*x`: using it as a value would move it.
    Place,
    /// Unary `-` or `!`.
    Sign,
    Cast,
    Reference,
    /// With the operator's precedence and bytes.
    Binary(u8, usize, usize),
    /// A method that wraps an iterator in another, whose type tells what it wraps.
    Adapter,
    Call,
    /// A tuple, array, range or struct, or a call of a variant.
    Aggregate,
    Closure,
    /// A `let` in a condition.
    Let,
    /// `break` or `continue`.
    Jump,
    Other,
}

/// What an expression is to the code around it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    /// A whole statement, which ends at this offset.
    Statement(usize),
    /// A value after which its temporaries are dropped at once: a condition, an arm's body.
    Whole,
    /// The right side of `let name =`.
    Initializer,
    /// A block's last value, whose temporaries may outlive the block's variables.
    Tail,
    /// Taken apart by a pattern.
    Scrutinee,
    Iterated,
    Receiver,
    /// Borrowed, indexed, assigned to or otherwise used where it is.
    InPlace,
    Value,
    /// A macro's argument that must stay as it is.
    Quoted,
    ElseIf,
    /// The root of something that the compiler evaluates.
    Constant,
}

#[derive(Debug)]
pub(super) struct Node {
    /// With any parentheses around it.
    pub(super) range: Range<usize>,
    pub(super) parenthesized: bool,
    pub(super) parent: Option<usize>,
    /// The operands of a binary operator.
    pub(super) operands: Option<(usize, usize)>,
    pub(super) kind: ExprKind,
    pub(super) role: Role,
    /// The code around it sets its type.
    pub(super) typed: bool,
    /// It looks like a constant, so a reference to it may be `'static`.
    pub(super) promotable: bool,
    /// Its type may hold a closure's, which no copy can share.
    pub(super) unnameable: bool,
    /// It may leave temporaries with destructors for the end of the statement.
    pub(super) temporaries: bool,
    /// It has a `break` or `continue` in it, which no labelled block may hold.
    pub(super) jumps: bool,
    pub(super) has_let: bool,
}

pub(super) struct Body {
    pub(super) node: usize,
    /// Where a first statement can be inserted.
    pub(super) start: usize,
    pub(super) returns: Returns,
}

pub(super) enum Returns {
    /// A type that can be written out, or nothing.
    Named(Option<String>),
    /// A plain `impl Iterator`, as this part of the tail and nowhere else; perhaps in an `Ok` or a `Some`.
    Iterator(Range<usize>, Option<&'static str>),
    Opaque,
}

#[derive(Default)]
pub(crate) struct Tree {
    pub(super) nodes: Vec<Node>,
    /// The nodes by where they start, outer ones first.
    pub(super) by_start: Vec<usize>,
    /// By the start of their first statement.
    pub(super) bodies: HashMap<usize, Body>,
    /// Where a guard can go in each arm, by the arm's start.
    pub(super) guards: HashMap<usize, usize>,
    pub(super) constants: Vec<Constant>,
    /// The bodies of the `const fn`s.
    pub(super) const_fns: Vec<Range<usize>>,
    pub(super) macros: Vec<Definition>,
}

/// A `macro_rules`.
pub(super) struct Definition {
    pub(super) range: Range<usize>,
    pub(super) repetitions: Vec<Repetition>,
}

impl Tree {
    /// The smallest expression that holds a range.
    pub(super) fn around(&self, range: &Range<usize>) -> Option<usize> {
        let after = self
            .by_start
            .partition_point(|&node| self.nodes[node].range.start <= range.start);
        self.upwards(*self.by_start[..after].last()?)
            .find(|&node| self.nodes[node].range.end >= range.end)
    }

    /// A node and then its ancestors.
    pub(super) fn upwards(&self, node: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(node), |&node| self.nodes[node].parent)
    }
}

pub(super) const COMPARISON: u8 = 3;

/// Zero for the assigning operators.
pub(super) fn precedence(operator: &str) -> u8 {
    match operator.trim() {
        "*" | "/" | "%" => 9,
        "+" | "-" => 8,
        "<<" | ">>" => 7,
        "&" => 6,
        "^" => 5,
        "|" => 4,
        "==" | "!=" | "<" | "<=" | ">" | ">=" => COMPARISON,
        "&&" => 2,
        "||" => 1,
        _ => 0,
    }
}
