//! Mixing up two things of one kind: one side's name for another's, or two arguments.

use super::bindings::{Start, Variable};
use super::finder::Finder;
use super::set::Operator;
use super::wording::{brief, spell};
use mergelens_instrument::syntax::{bytes, mentions, range};
use mergelens_instrument::{Change, Mutation};
use quote::ToTokens;
use std::collections::{BTreeSet, HashMap};
use syn::punctuated::Punctuated;
use syn::{Expr, Member, Token};

/// Words that tell the sides of one thing apart.
const SIDES: [&[&str]; 7] = [
    &["ours", "theirs", "base"],
    &["our", "their", "base"],
    &["ours", "theirs", "ancestor"],
    &["our", "their", "ancestor"],
    &["left", "right"],
    &["old", "new"],
    &["start", "end"],
];

/// Calls whose result is the same with the arguments swapped.
const SYMMETRIC: [&str; 5] = ["eq", "max", "min", "ne", "swap"];

/// The names that differ from this one in a side: `new_start` and `old_end` for `old_start`.
fn counterparts(name: &str) -> Vec<String> {
    let words: Vec<&str> = name.split('_').collect();
    let mut found = Vec::new();
    for (at, word) in words.iter().enumerate() {
        for other in SIDES
            .iter()
            .filter(|sides| sides.contains(word))
            .flat_map(|sides| sides.iter())
            .filter(|other| *other != word)
        {
            let name = [&words[..at], &[other], &words[at + 1..]]
                .concat()
                .join("_");
            if !found.contains(&name) {
                found.push(name);
            }
        }
    }
    found
}

/// A file's names of several words, by their other words around each one.
#[derive(Default)]
pub(super) struct LookAlikes(HashMap<String, BTreeSet<String>>);

impl LookAlikes {
    /// A name that has more is one of a series, as `row_1` is.
    const MOST: usize = 4;

    pub(super) fn in_text(text: &str) -> LookAlikes {
        let mut all = LookAlikes::default();
        for name in text.split(|c: char| !c.is_alphanumeric() && c != '_') {
            for key in Self::keys(name) {
                all.0.entry(key).or_default().insert(name.to_owned());
            }
        }
        all
    }

    fn keys(name: &str) -> impl Iterator<Item = String> {
        let words: Vec<&str> = name.split('_').collect();
        let count = if words.len() > 1 { words.len() } else { 0 };
        (0..count).map(move |at| [&words[..at], &["*"], &words[at + 1..]].concat().join("_"))
    }

    fn of(&self, name: &str) -> impl Iterator<Item = &String> {
        let groups = Self::keys(name).filter_map(|key| self.0.get(&key));
        let groups = groups.filter(|it| it.len() <= Self::MOST + 1);
        groups.flatten().filter(move |it| *it != name)
    }
}

impl Finder<'_> {
    /// The names that may have been meant in place of this one.
    fn rivals(&self, name: &syn::Ident) -> Vec<String> {
        let name = name.to_string();
        let mut rivals = counterparts(&name);
        let others = self.look_alikes.of(&name).filter(|it| !rivals.contains(it));
        rivals.extend(Vec::from_iter(others.cloned()));
        rivals
    }

    /// Whether a value used here may be kept under a named lifetime that another side does not have.
    fn lifetimes_may_clash(&self) -> bool {
        self.context.has_lifetimes && !self.context.only_read
    }

    /// Whether one variable can stand for another, as far as their declarations tell.
    fn alike(&self, one: &Variable, other: &Variable) -> bool {
        let types_agree = match (&one.ty, &other.ty) {
            (Some(one), Some(other)) => one == other,
            _ => !self.lifetimes_may_clash(),
        };
        types_agree && other.start != Start::Unset && (other.mutable || !one.mutable)
    }

    /// `shorthand`: the name stands alone in a struct literal, for `name: name`.
    pub(super) fn other_names(&mut self, used: &syn::ExprPath, shorthand: bool) {
        let Some(name) = used.path.get_ident().filter(|_| self.wants(Operator::Name)) else {
            return;
        };
        for other in self.rivals(name) {
            if self
                .bindings
                .get(&name.to_string())
                .zip(self.bindings.get(&other))
                .is_some_and(|(one, other)| self.alike(one, other))
            {
                let replacement = if shorthand {
                    format!("{name}: {other}")
                } else {
                    other.clone()
                };
                let mutation = Mutation {
                    range: bytes(name),
                    replacement,
                    change: Change::Exchange,
                };
                self.offer(
                    Operator::Name,
                    format!("replace {name} with {other}"),
                    mutation,
                );
            }
        }
    }

    /// `x.start` becomes `x.end`, if a struct of this file has both or the file uses both on `x`.
    pub(super) fn other_fields(&mut self, access: &syn::ExprField) {
        let (Member::Named(name), true) = (
            &access.member,
            self.wants(Operator::Name) && !self.lifetimes_may_clash(),
        ) else {
            return;
        };
        let base = self.text(range(&access.base));
        for other in self.rivals(name) {
            let text = self.source.text();
            let usage = format!("{base}.{other}");
            let is_field = |at: usize| {
                !text[at + usage.len()..]
                    .starts_with(|c: char| c.is_alphanumeric() || "_(".contains(c))
            };
            if text.match_indices(&usage).any(|(at, _)| is_field(at))
                || self.are_sibling_fields(name, &other)
            {
                self.replace(Operator::Name, Change::Exchange, bytes(name), &other);
            }
        }
    }

    fn are_sibling_fields(&self, one: &syn::Ident, other: &str) -> bool {
        self.source.syntax().items.iter().any(|item| {
            let syn::Item::Struct(declared) = item else {
                return false;
            };
            let type_of = |name: &str| {
                declared
                    .fields
                    .iter()
                    .find(|field| field.ident.as_ref().is_some_and(|own| own == name))
                    .map(|field| spell(&field.ty))
            };
            type_of(other).is_some_and(|ty| Some(ty) == type_of(&one.to_string()))
        })
    }

    /// Swaps each argument with the next one that seems to have its type.
    pub(super) fn swap_arguments(
        &mut self,
        function: &str,
        arguments: &Punctuated<Expr, Token![,]>,
    ) {
        if !self.wants(Operator::Arguments) || SYMMETRIC.contains(&function) {
            return;
        }
        for (at, one) in arguments.iter().enumerate() {
            let Some(other) = arguments
                .iter()
                .skip(at + 1)
                .find(|other| self.have_one_type(one, other))
            else {
                continue;
            };
            let (one, other) = (range(one), range(other));
            let (first, between, second) = (
                self.text(one.clone()),
                self.text(one.end..other.start),
                self.text(other.clone()),
            );
            if first != second {
                let mutation = Mutation {
                    range: one.start..other.end,
                    replacement: [second, between, first].concat(),
                    change: Change::Exchange,
                };
                self.offer(
                    Operator::Arguments,
                    format!("swap arguments {} and {}", brief(first), brief(second)),
                    mutation,
                );
            }
        }
    }

    /// Whether two expressions have one shape, over names of one declared type or of opposite sides.
    fn have_one_type(&self, one: &Expr, other: &Expr) -> bool {
        let opposite = |one: &syn::Ident, other: &syn::Ident| {
            !self.lifetimes_may_clash()
                && counterparts(&one.to_string())
                    .iter()
                    .any(|name| other == name)
        };
        match (one, other) {
            (Expr::Path(one), Expr::Path(other)) => one
                .path
                .get_ident()
                .zip(other.path.get_ident())
                .is_some_and(|(one, other)| {
                    let type_of = |name: &syn::Ident| {
                        self.bindings
                            .get(&name.to_string())
                            .and_then(|variable| variable.ty.as_ref())
                    };
                    match (type_of(one), type_of(other)) {
                        (Some(one), Some(other)) => one == other && !one.contains("impl "),
                        _ => opposite(one, other),
                    }
                }),
            (Expr::Reference(one), Expr::Reference(other)) => {
                one.mutability.is_some() == other.mutability.is_some()
                    && self.have_one_type(&one.expr, &other.expr)
            }
            (Expr::Field(one), Expr::Field(other)) => match (&one.member, &other.member) {
                (Member::Named(a), Member::Named(b)) if a == b => {
                    self.have_one_type(&one.base, &other.base)
                }
                (Member::Named(a), Member::Named(b)) => opposite(a, b),
                _ => false,
            },
            (Expr::MethodCall(one), Expr::MethodCall(other)) => {
                let has_closure = |call: &syn::ExprMethodCall| {
                    call.args
                        .iter()
                        .any(|argument| matches!(argument, Expr::Closure(_)))
                };
                let inferred = ["into", "collect", "parse"]
                    .iter()
                    .any(|name| mentions(one.to_token_stream(), name));
                one.method == other.method
                    && !has_closure(one)
                    && !inferred
                    && (one.method == "len" || self.have_one_type(&one.receiver, &other.receiver))
            }
            (Expr::Index(one), Expr::Index(other)) => {
                let same = self.text(range(&one.expr)) == self.text(range(&other.expr));
                matches!(*one.index, Expr::Range(_)) == matches!(*other.index, Expr::Range(_))
                    && (same || self.have_one_type(&one.expr, &other.expr))
            }
            (Expr::Binary(sum), other) | (other, Expr::Binary(sum))
                if matches!(sum.op, syn::BinOp::Add(_) | syn::BinOp::Sub(_)) =>
            {
                self.have_one_type(&sum.left, other)
            }
            _ => false,
        }
    }
}
