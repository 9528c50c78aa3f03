//! The operators beyond cargo-mutants' own: slips that people make. Each mutant that does not compile
//! costs build time, so they hold back where that is likely.

use super::finder::Finder;
use super::set::Operator;
use super::wording::brief;
use mergelens_instrument::syntax::{bytes, has_let, is_lazy, is_settled, range, unparenthesized};
use mergelens_instrument::{Change, Mutation};
use syn::visit::{self, Visit};
use syn::{Block, Expr, Lit, RangeLimits};

/// Methods that are mistaken for each other, with how many arguments they take if that tells them
/// from others of the same name.
const PAIRS: [(&str, &str, Option<usize>); 14] = [
    ("min", "max", None),
    ("min_by", "max_by", Some(1)),
    ("min_by_key", "max_by_key", Some(1)),
    ("first", "last", Some(0)),
    ("first_mut", "last_mut", Some(0)),
    ("any", "all", Some(1)),
    ("is_some", "is_none", Some(0)),
    ("is_ok", "is_err", Some(0)),
    ("take", "skip", Some(1)),
    ("take_while", "skip_while", Some(1)),
    ("starts_with", "ends_with", Some(1)),
    ("strip_prefix", "strip_suffix", Some(1)),
    ("trim_start", "trim_end", Some(0)),
    ("push_front", "push_back", Some(1)),
];

/// Methods that give an iterator, which has `last` but no `first`.
const ITERATORS: [&str; 12] = [
    "bytes",
    "chars",
    "cloned",
    "copied",
    "filter",
    "into_iter",
    "iter",
    "lines",
    "map",
    "rev",
    "split",
    "take_while",
];

/// Methods that take either kind of range.
const TAKE_ANY_RANGE: [&str; 12] = [
    "chain",
    "copy_within",
    "drain",
    "extend",
    "extend_from_within",
    "get",
    "get_mut",
    "random_range",
    "range",
    "replace_range",
    "splice",
    "zip",
];

impl Finder<'_> {
    pub(super) fn slips(&mut self, expr: &Expr) {
        match expr {
            Expr::If(choice) => self.condition(&choice.cond, &["true", "false"]),
            // A loop that is always true can only hang or crash.
            Expr::While(repeat) => self.condition(&repeat.cond, &["false"]),
            Expr::Binary(pair) => self.operator(pair),
            Expr::Lit(literal) if !self.context.in_table => self.literal(&literal.lit),
            Expr::ForLoop(syn::ExprForLoop { expr: bounds, .. })
            | Expr::Index(syn::ExprIndex { index: bounds, .. }) => self.range_end(bounds),
            // A label may be a block's, which cannot be continued.
            Expr::Break(jump)
                if jump.expr.is_none()
                    && !jump.label.as_ref().is_some_and(|label| {
                        self.source.text().contains(&format!("{label}: {{"))
                    }) =>
            {
                self.replace(
                    Operator::Jump,
                    Change::Expression,
                    bytes(&jump.break_token),
                    "continue",
                );
            }
            Expr::Continue(jump) if !self.context.loop_needs_value => self.replace(
                Operator::Jump,
                Change::Expression,
                bytes(&jump.continue_token),
                "break",
            ),
            Expr::MethodCall(call) => {
                let iterates = matches!(&*call.receiver, Expr::MethodCall(inner) if ITERATORS.iter().any(|name| inner.method == name));
                if !(iterates && call.method == "last") {
                    self.paired(&call.method, call.args.len());
                }
                self.swap_arguments(&call.method.to_string(), &call.args);
                self.range_end(&call.receiver);
                if TAKE_ANY_RANGE.iter().any(|name| call.method == name) {
                    call.args
                        .iter()
                        .for_each(|argument| self.range_end(argument));
                }
            }
            Expr::Call(call) => {
                let function = if let Expr::Path(function) = &*call.func {
                    function.path.segments.last()
                } else {
                    None
                };
                let name = function
                    .map(|last| last.ident.to_string())
                    .unwrap_or_default();
                // A bare `min` may be imported without its twin.
                if let (Expr::Path(path), Some(last), "min" | "max") =
                    (&*call.func, function, name.as_str())
                    && (path.path.segments.len() > 1
                        || ["min(", "max("].iter().all(|call| self.calls_bare(call)))
                {
                    self.paired(&last.ident, call.args.len());
                }
                self.swap_arguments(&name, &call.args);
            }
            Expr::Path(name) => self.other_names(name, false),
            Expr::Field(access) => self.other_fields(access),
            _ => {}
        }
    }

    /// Moves a range's end in or out. Only some places take both kinds of range.
    fn range_end(&mut self, expr: &Expr) {
        if let Expr::Range(bounds) = unparenthesized(expr)
            && bounds.end.is_some()
        {
            let other = if matches!(bounds.limits, RangeLimits::HalfOpen(_)) {
                "..="
            } else {
                ".."
            };
            self.replace(
                Operator::Range,
                Change::Retyped,
                bytes(&bounds.limits),
                other,
            );
        }
    }

    fn calls_bare(&self, call: &str) -> bool {
        let text = self.source.text();
        text.match_indices(call)
            .any(|(at, _)| text[..at].ends_with([' ', '(']))
    }

    fn condition(&mut self, condition: &Expr, values: &[&str]) {
        if has_let(condition) || is_settled(condition) {
            return;
        }
        let text = self.text(range(condition));
        let edit = |replacement: String| Mutation {
            range: range(condition),
            replacement,
            change: Change::Expression,
        };
        for value in values {
            self.offer(
                Operator::Condition,
                format!("replace condition {} with {value}", brief(text)),
                edit(value.to_string()),
            );
        }
        self.offer(
            Operator::Negation,
            format!("negate condition {}", brief(text)),
            edit(format!("!({text})")),
        );
    }

    fn operator(&mut self, pair: &syn::ExprBinary) {
        let token = bytes(&pair.op);
        match self.text(token.clone()) {
            "<=" => self.replace(Operator::Boundary, Change::Operator, token, "<"),
            ">=" => self.replace(Operator::Boundary, Change::Operator, token, ">"),
            "+=" | "-=" | "*=" | "|=" | "&=" | "^=" => {
                self.replace(Operator::Assignment, Change::Operator, token, "=")
            }
            operator if is_lazy(&pair.op) => {
                let neutral = if operator == "&&" { "true" } else { "false" };
                let is_chain = |operand: &Expr| matches!(operand, Expr::Binary(inner) if std::mem::discriminant(&inner.op) == std::mem::discriminant(&pair.op));
                for operand in [&*pair.left, &*pair.right].into_iter().filter(|operand| {
                    !is_chain(operand) && !has_let(operand) && !is_settled(operand)
                }) {
                    self.replace(
                        Operator::Operand,
                        Change::Expression,
                        range(operand),
                        neutral,
                    );
                }
            }
            _ => {}
        }
    }

    fn literal(&mut self, literal: &Lit) {
        let token = literal.span().byte_range();
        match literal {
            Lit::Int(integer) if !integer.suffix().starts_with('f') => {
                let Ok(value) = integer.base10_parse::<u128>() else {
                    return;
                };
                let before = self.source.text()[..token.start].trim_end();
                // The compiler refuses a division by zero, and a literal too large for its type.
                let divides = before.trim_end_matches('=').ends_with(['/', '%']);
                let least = (0..value.saturating_sub(1).min(2)).filter(|_| self.operators.is_wide);
                let lower = value.checked_sub(1).into_iter().chain(least);
                let lower = Vec::from_iter(lower.filter(|&it| it != 0 || !divides));
                let higher = value.checked_add(1).filter(|&higher| {
                    !(higher.is_power_of_two()
                        && matches!(higher.ilog2(), 7 | 8 | 15 | 16 | 31 | 32 | 63 | 64 | 127))
                });
                for other in higher.into_iter().chain(lower) {
                    let digits = match self.text(token.clone()).get(..2) {
                        Some("0x") => format!("{other:#x}"),
                        Some("0b") => format!("{other:#b}"),
                        Some("0o") => format!("{other:#o}"),
                        _ => other.to_string(),
                    };
                    self.replace(
                        Operator::Integer,
                        Change::Expression,
                        token.clone(),
                        &(digits + integer.suffix()),
                    );
                }
            }
            Lit::Bool(truth) => self.replace(
                Operator::Boolean,
                Change::Expression,
                token,
                if truth.value { "false" } else { "true" },
            ),
            Lit::Str(text) => self.replace(
                Operator::String,
                Change::Expression,
                token,
                if text.value().is_empty() {
                    "\"xyzzy\""
                } else {
                    "\"\""
                },
            ),
            _ => {}
        }
    }

    fn paired(&mut self, name: &syn::Ident, arguments: usize) {
        for (one, other, _) in PAIRS
            .iter()
            .filter(|(.., count)| count.is_none_or(|count| count == arguments))
        {
            if name == one || name == other {
                let change = if one.starts_with("take") {
                    Change::Retyped
                } else {
                    Change::Expression
                };
                self.replace(
                    Operator::Method,
                    change,
                    bytes(name),
                    if name == one { other } else { one },
                );
            }
        }
    }
}

/// Whether a loop's body has a `break` of its own with no value.
pub(super) fn has_bare_break(body: &Block) -> bool {
    struct Search(bool);
    impl Visit<'_> for Search {
        fn visit_expr(&mut self, expr: &Expr) {
            match expr {
                Expr::Break(jump) => self.0 |= jump.expr.is_none(),
                Expr::Loop(_) | Expr::While(_) | Expr::ForLoop(_) => {}
                _ => visit::visit_expr(self, expr),
            }
        }
    }
    let mut search = Search(false);
    search.visit_block(body);
    search.0
}
