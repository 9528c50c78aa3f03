//! Collects and names the mutants that operators offer.

use super::Mutant;
use super::bindings::Bindings;
use super::exclusions::Exclusions;
use super::ids::Ids;
use super::names::LookAlikes;
use super::set::{Operator, Operators};
use super::skip::{Markers, excludes};
use super::wording::brief;
use mergelens_instrument::syntax::bytes;
use mergelens_instrument::{Change, Mutation, Source};
use quote::ToTokens;
use std::ops::Range;
use syn::Attribute;
use syn::visit::Visit;

#[derive(Clone, Copy, Default)]
pub(super) struct Context {
    /// Where cargo-mutants does not go, in the arguments of a macro.
    pub(super) in_macro: bool,
    /// Where only cargo-mutants' own operators go.
    pub(super) only_basic: bool,
    /// In the body of a `macro_rules`, where names and statements may be anything.
    pub(super) in_template: bool,
    /// In the arguments of `Err` and its kin.
    pub(super) in_error: bool,
    /// In what only feeds a capacity, a log or an error's text.
    pub(super) in_message: bool,
    pub(super) in_table: bool,
    /// In an item with several named lifetimes.
    pub(super) has_lifetimes: bool,
    /// In an operand or a condition, whose value is not kept.
    pub(super) only_read: bool,
    /// In a `loop` that never ends without a value, where a bare `break` would not compile.
    pub(super) loop_needs_value: bool,
}

pub(super) struct Finder<'a> {
    pub(super) source: &'a Source,
    file: &'a str,
    pub(super) operators: &'a Operators,
    pub(super) markers: Markers,
    pub(super) context: Context,
    pub(super) bindings: Bindings,
    /// The enclosing items as they appear in `Mutant::function`.
    pub(super) path: Vec<String>,
    /// The same in cargo-mutants' spelling, from the top of the file, and the innermost function's.
    pub(super) titles: Vec<String>,
    pub(super) title: Option<String>,
    pub(super) ids: Ids,
    pub(super) look_alikes: LookAlikes,
    exclusions: Exclusions<'a>,
    found: Vec<Mutant>,
}

impl<'a> Finder<'a> {
    pub(super) fn run(
        source: &'a Source,
        file: &'a str,
        module_path: &str,
        operators: &'a Operators,
    ) -> Vec<Mutant> {
        let mut finder = Finder {
            source,
            file,
            operators,
            markers: Markers::new(source),
            context: Context::default(),
            bindings: Bindings::default(),
            path: module_path
                .split("::")
                .filter(|name| !name.is_empty())
                .map(String::from)
                .collect(),
            titles: Vec::new(),
            title: None,
            ids: Ids::new(source, file),
            look_alikes: LookAlikes::in_text(if operators.is_wide { source.text() } else { "" }),
            exclusions: Exclusions::new(source),
            found: Vec::new(),
        };
        if !excludes(&source.syntax().attrs) {
            finder.visit_file(source.syntax());
        }
        finder.found
    }

    pub(super) fn text(&self, range: Range<usize>) -> &'a str {
        &self.source.text()[range]
    }

    pub(super) fn wants(&self, operator: Operator) -> bool {
        use Operator::{Arithmetic, Bitwise, Boundary, Integer, Logical, Messages, Relational};
        let context = self.context;
        let is_peers = operator.is_basic() && !context.in_macro;
        self.operators.has(operator)
            && (operator.is_basic() || !context.only_basic)
            && (is_peers || !context.in_message || self.operators.has(Messages))
            && (!context.in_template
                || [Arithmetic, Bitwise, Boundary, Integer, Logical, Relational]
                    .contains(&operator))
    }

    /// Offers a mutant that is named after its old and new text.
    pub(super) fn replace(
        &mut self,
        operator: Operator,
        change: Change,
        range: Range<usize>,
        replacement: &str,
    ) {
        if !self.wants(operator) {
            return;
        }
        let (old, new) = (brief(self.text(range.clone())), brief(replacement));
        let what = if new.is_empty() {
            format!("delete {old}")
        } else {
            format!("replace {old} with {new}")
        };
        self.offer(
            operator,
            what,
            Mutation {
                range,
                replacement: replacement.to_owned(),
                change,
            },
        );
    }

    pub(super) fn offer(&mut self, operator: Operator, mut what: String, mut mutation: Mutation) {
        let (line, column) = self.source.position(mutation.range.start);
        // Beyond cargo-mutants' list, a mutant is not worth a build of its own.
        let optional = !operator.is_basic() || self.context.in_macro;
        if !self.wants(operator)
            || self.markers.lines.contains(&line) && mutation.change != Change::Body
            || optional && !self.source.can_switch(&mutation)
        {
            return;
        }
        if let Some(title) = self
            .title
            .as_ref()
            .filter(|_| mutation.change != Change::Body)
        {
            what += &format!(" in {title}");
        }
        keep_apart(&mut mutation, self.source.text());
        let name = format!("{}:{line}:{column}: {what}", self.file);
        if self.exclusions.covers(mutation.range.start, &name) {
            return;
        }
        self.found.push(Mutant {
            id: self.ids.of(operator.name(), &mutation),
            name,
            file: self.file.to_owned(),
            line,
            column,
            function: self.path.join("::"),
            operator: operator.name(),
            original: self.text(mutation.range.clone()).to_owned(),
            mutation,
        });
    }

    /// Whether a node is excluded by its attributes or by a comment before it.
    pub(super) fn skips(&self, attributes: &[Attribute], node: &impl ToTokens) -> bool {
        excludes(attributes)
            || self.markers.any_alone() && {
                let start = bytes(node).start;
                let outer = attributes
                    .iter()
                    .rfind(|attribute| matches!(attribute.style, syn::AttrStyle::Outer));
                let own = node
                    .to_token_stream()
                    .into_iter()
                    .map(|token| token.span().byte_range().start)
                    .find(|&at| outer.is_none_or(|last| at >= bytes(last).end));
                self.markers.precedes(start..=own.unwrap_or(start))
            }
    }

    pub(super) fn within(&mut self, context: Context, walk: impl FnOnce(&mut Self)) {
        let outer = std::mem::replace(&mut self.context, context);
        walk(self);
        self.context = outer;
    }
}

/// Adds a space where the new text would run into its neighbour: `a-*b` must not become `a/*b`.
fn keep_apart(mutation: &mut Mutation, text: &str) {
    let joins = |left: Option<char>, right: Option<char>| {
        let both = |class: fn(char) -> bool| left.is_some_and(class) && right.is_some_and(class);
        both(|c| c.is_alphanumeric() || c == '_') || both(|c| "+-*/%<>=&|^!".contains(c))
    };
    let (before, after) = (
        text[..mutation.range.start].chars().next_back(),
        text[mutation.range.end..].chars().next(),
    );
    if joins(mutation.replacement.chars().next_back().or(before), after) {
        mutation.replacement.push(' ');
    }
    if joins(before, mutation.replacement.chars().next()) {
        mutation.replacement.insert(0, ' ');
    }
}
