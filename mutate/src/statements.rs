//! Every statement of a file, with the edit that switches it off. A program slice is made of these.
//!
//! The `statement` operator offers only deletions that make good mutants. A slice needs all that
//! can compile, whole loops and early returns among them.

use std::ops::RangeInclusive;

use mergelens_instrument::syntax::{self, statement_attributes, statement_range};
use mergelens_instrument::{Change, Mutation, Source};
use syn::visit::{self, Visit};
use syn::{Block, Expr, Lit, Stmt};

/// A statement outside test code. The expression that ends a block counts as one.
#[derive(Clone, Debug)]
pub struct Statement {
    /// Its lines, from 1.
    pub lines: RangeInclusive<u32>,
    /// Whether it has its lines to itself, apart from a closing comment.
    pub fills_lines: bool,
    /// The index of the statement around it.
    pub parent: Option<usize>,
    /// For a `let` or a block's value, it puts the type's default in the value's place.
    pub deletion: Option<Mutation>,
}

/// A file's statements, each before those inside it.
pub fn find_statements(source: &Source) -> Vec<Statement> {
    let mut finder = Finder {
        source,
        found: Vec::new(),
        parent: None,
    };
    finder.visit_file(source.syntax());
    finder.found
}

struct Finder<'a> {
    source: &'a Source,
    found: Vec<Statement>,
    parent: Option<usize>,
}

/// Whether an expression's type is surely `()`.
fn has_no_value(expr: &Expr) -> bool {
    match expr {
        Expr::Assign(_) | Expr::ForLoop(_) | Expr::While(_) => true,
        Expr::If(choice) => choice
            .else_branch
            .as_ref()
            .is_none_or(|(_, other)| has_no_value(other)),
        Expr::Block(inner) => match inner.block.stmts.last() {
            Some(Stmt::Expr(last, None)) => has_no_value(last),
            Some(Stmt::Expr(last, Some(_))) => !matches!(
                last,
                Expr::Return(_) | Expr::Break(_) | Expr::Continue(_) | Expr::Macro(_)
            ),
            Some(Stmt::Macro(_)) => false,
            _ => inner.label.is_none(),
        },
        _ => false,
    }
}

/// The edit that does without a value. None if the value is plainly the default already: the edit
/// would change nothing, and so would not show that the statement can go.
fn blank(value: &Expr) -> Option<Mutation> {
    let is_default = match value {
        Expr::Lit(literal) => match &literal.lit {
            Lit::Int(number) => number.base10_digits() == "0",
            Lit::Float(number) => number.base10_parse().is_ok_and(|number: f64| number == 0.0),
            Lit::Bool(truth) => !truth.value,
            Lit::Str(text) => text.value().is_empty(),
            _ => false,
        },
        Expr::Path(name) => name.path.is_ident("None"),
        Expr::Call(call) => {
            call.args.is_empty()
                && matches!(&*call.func, Expr::Path(name) if matches!(&*syntax::last_name(&name.path), "new" | "default"))
        }
        Expr::Macro(call) => call.mac.tokens.is_empty(),
        _ => false,
    };
    (!is_default).then(|| Mutation {
        range: syntax::range(value),
        replacement: "Default::default()".to_owned(),
        change: Change::Expression,
    })
}

impl Finder<'_> {
    fn add(&mut self, statement: &Stmt, is_last: bool) {
        let (range, text) = (statement_range(statement), self.source.text());
        let edit = |replacement: &str, change| Mutation {
            range: range.clone(),
            replacement: replacement.to_owned(),
            change,
        };
        let deletion = match statement {
            _ if !statement_attributes(statement).is_empty() => None,
            Stmt::Expr(value, None) if is_last => {
                if has_no_value(value) {
                    Some(edit("{}", Change::Expression))
                } else {
                    blank(value)
                }
            }
            Stmt::Macro(call) if is_last && call.semi_token.is_none() => None,
            Stmt::Expr(..) | Stmt::Macro(_) => Some(edit("", Change::Statement)),
            Stmt::Local(local) => local
                .init
                .as_ref()
                .filter(|init| init.diverge.is_none())
                .and_then(|init| blank(&init.expr)),
            Stmt::Item(_) => None,
        };
        let before = text[..range.start].rsplit('\n').next().unwrap_or_default();
        let after = text[range.end..].lines().next().unwrap_or_default().trim();
        self.found.push(Statement {
            lines: self.source.position(range.start).0..=self.source.position(range.end).0,
            fills_lines: before.trim().is_empty() && (after.is_empty() || after.starts_with("//")),
            parent: self.parent,
            deletion,
        });
    }
}

impl Visit<'_> for Finder<'_> {
    fn visit_block(&mut self, block: &Block) {
        let parent = self.parent;
        for (index, statement) in block.stmts.iter().enumerate() {
            self.parent = parent;
            if matches!(statement, Stmt::Item(_)) {
                // A function inside another runs whatever becomes of the statement around it.
                self.parent = None;
            } else {
                self.add(statement, index + 1 == block.stmts.len());
                self.parent = Some(self.found.len() - 1);
            }
            self.visit_stmt(statement);
        }
        self.parent = parent;
    }

    fn visit_item_fn(&mut self, function: &syn::ItemFn) {
        if !syntax::is_test(&function.attrs) {
            visit::visit_item_fn(self, function);
        }
    }

    fn visit_item_impl(&mut self, block: &syn::ItemImpl) {
        if !syntax::is_test(&block.attrs) {
            visit::visit_item_impl(self, block);
        }
    }

    fn visit_item_mod(&mut self, module: &syn::ItemMod) {
        if !syntax::is_test(&module.attrs) {
            visit::visit_item_mod(self, module);
        }
    }
}
