//! Rust by syntax: nodes that can be deleted, and constructs that one of their parts can replace.

use std::ops::Range;

use mergelens_instrument::Source;
use syn::punctuated::Punctuated;
use syn::spanned::Spanned;
use syn::visit::{self, Visit};
use syn::{Expr, Stmt};

use super::{Level, Shell};

/// syn takes some fifty times a text's size. Larger ones are cut by brackets first.
const LARGEST: usize = 2 << 20;
/// Finding an expression's span takes time in proportion to its size, so shells come late.
const LARGEST_FOR_SHELLS: usize = 64 << 10;
/// The parser recurses as deep as the code is nested. Stack that is never touched costs nothing.
const STACK: usize = 256 << 20;

pub(super) fn range(node: &dyn Spanned) -> Range<usize> {
    node.span().byte_range()
}

/// Parses on a thread of its own, for its stack, and because spans hold the text until their
/// thread ends. `None` if the text is not Rust, or too large or deep.
pub(super) fn with_parsed<T: Send>(
    text: &[u8],
    read: impl FnOnce(&syn::File) -> T + Send,
) -> Option<T> {
    let text = str::from_utf8(text)
        .ok()
        .filter(|text| text.len() <= LARGEST)?;
    let parse = || Some(read(Source::parse(text).ok()?.syntax()));
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new()
            .stack_size(STACK)
            .spawn_scoped(scope, parse)
            .ok()?;
        thread
            .join()
            .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}

pub(super) fn nodes(text: &[u8], level: &mut Level) {
    let wanted = level.depth;
    let found = with_parsed(text, |file| {
        let mut nodes = Nodes {
            wanted,
            depth: 0,
            found: Vec::new(),
        };
        nodes.visit_file(file);
        nodes.found
    });
    let mut found = found.unwrap_or_default();
    found.sort_by_key(|span| span.start);
    for span in found {
        // The blanks after a node go with it, so that its successor takes its place.
        let blanks = text[span.end..]
            .iter()
            .take_while(|byte| byte.is_ascii_whitespace())
            .count();
        level.push(wanted, span.start..span.end + blanks, false);
    }
}

/// Finds the nodes that `wanted` others enclose.
struct Nodes {
    wanted: usize,
    depth: usize,
    found: Vec<Range<usize>>,
}

impl Nodes {
    fn node(&mut self, node: &dyn Spanned, inside: impl FnOnce(&mut Self)) {
        if self.depth == self.wanted {
            self.found.push(range(node));
        } else {
            self.depth += 1;
            inside(self);
            self.depth -= 1;
        }
    }

    /// Each element is a node together with its separator, as Rust allows a trailing one.
    fn list<'ast, T, P>(&mut self, list: &'ast Punctuated<T, P>, inside: fn(&mut Self, &'ast T))
    where
        syn::punctuated::Pair<&'ast T, &'ast P>: Spanned,
    {
        for pair in list.pairs() {
            self.node(&pair, |nodes| inside(nodes, pair.value()));
        }
    }
}

/// Visitor methods for the kinds of syntax that are a node as they stand.
macro_rules! whole_nodes {
    ($($method:ident: $kind:ident,)*) => {$(
        fn $method(&mut self, node: &'ast syn::$kind) {
            self.node(node, |nodes| visit::$method(nodes, node));
        }
    )*};
}

impl<'ast> Visit<'ast> for Nodes {
    whole_nodes! {
        visit_arm: Arm,
        visit_attribute: Attribute,
        visit_foreign_item: ForeignItem,
        visit_impl_item: ImplItem,
        visit_item: Item,
        visit_stmt: Stmt,
        visit_trait_item: TraitItem,
        visit_vis_restricted: VisRestricted,
        visit_where_clause: WhereClause,
    }

    fn visit_signature(&mut self, node: &'ast syn::Signature) {
        self.list(&node.generics.params, Self::visit_generic_param);
        self.list(&node.inputs, Self::visit_fn_arg);
        if matches!(node.output, syn::ReturnType::Type(..)) {
            self.node(&node.output, |_| {});
        }
        if let Some(clause) = &node.generics.where_clause {
            self.visit_where_clause(clause);
        }
    }

    fn visit_fields_named(&mut self, node: &'ast syn::FieldsNamed) {
        self.list(&node.named, Self::visit_field);
    }

    fn visit_fields_unnamed(&mut self, node: &'ast syn::FieldsUnnamed) {
        self.list(&node.unnamed, Self::visit_field);
    }

    fn visit_item_enum(&mut self, node: &'ast syn::ItemEnum) {
        node.attrs
            .iter()
            .for_each(|attribute| self.visit_attribute(attribute));
        self.list(&node.variants, Self::visit_variant);
    }

    fn visit_use_group(&mut self, node: &'ast syn::UseGroup) {
        self.list(&node.items, Self::visit_use_tree);
    }

    fn visit_expr(&mut self, node: &'ast Expr) {
        match node {
            Expr::Array(array) => self.list(&array.elems, Self::visit_expr),
            Expr::Tuple(tuple) => self.list(&tuple.elems, Self::visit_expr),
            Expr::Struct(literal) => self.list(&literal.fields, Self::visit_field_value),
            Expr::Call(call) => {
                self.visit_expr(&call.func);
                self.list(&call.args, Self::visit_expr);
            }
            Expr::MethodCall(call) => {
                self.visit_expr(&call.receiver);
                self.list(&call.args, Self::visit_expr);
            }
            _ => visit::visit_expr(self, node),
        }
    }
}

pub(super) fn shells(text: &[u8]) -> Vec<Shell> {
    if text.len() > LARGEST_FOR_SHELLS {
        return Vec::new();
    }
    let found = with_parsed(text, |file| {
        let mut shells = Shells { found: Vec::new() };
        shells.visit_file(file);
        shells.found
    });
    found.unwrap_or_default()
}

struct Shells {
    found: Vec<Shell>,
}

impl Shells {
    fn around(&mut self, whole: &dyn Spanned, part: Range<usize>) {
        let whole = range(whole);
        self.found
            .push(vec![whole.start..part.start, part.end..whole.end]);
    }

    fn inside(braces: &syn::token::Brace) -> Range<usize> {
        range(&braces.span.open()).end..range(&braces.span.close()).start
    }
}

impl<'ast> Visit<'ast> for Shells {
    fn visit_expr(&mut self, node: &'ast Expr) {
        visit::visit_expr(self, node);
        let (parts, body): (Vec<&Expr>, _) = match node {
            Expr::Assign(e) => (vec![&e.right], None),
            Expr::Binary(e) => (vec![&e.right, &e.left], None),
            Expr::Block(e) => (vec![], Some(&e.block)),
            Expr::Call(e) => (e.args.iter().collect(), None),
            Expr::Cast(e) => (vec![&e.expr], None),
            Expr::Closure(e) => (vec![&e.body], None),
            Expr::Field(e) => (vec![&e.base], None),
            Expr::ForLoop(e) => (vec![], Some(&e.body)),
            Expr::If(e) => (
                e.else_branch.iter().map(|(_, other)| &**other).collect(),
                Some(&e.then_branch),
            ),
            Expr::Index(e) => (vec![&e.expr], None),
            Expr::Loop(e) => (vec![], Some(&e.body)),
            Expr::Match(e) => (e.arms.iter().map(|arm| &*arm.body).collect(), None),
            Expr::MethodCall(e) => (e.args.iter().chain([&*e.receiver]).collect(), None),
            Expr::Paren(e) => (vec![&e.expr], None),
            Expr::Unsafe(e) => (vec![], Some(&e.block)),
            Expr::While(e) => (vec![], Some(&e.body)),
            _ => return,
        };
        for part in parts {
            self.around(node, range(part));
        }
        if let Some(body) = body {
            self.around(node, Self::inside(&body.brace_token));
        }
    }

    fn visit_stmt(&mut self, node: &'ast Stmt) {
        visit::visit_stmt(self, node);
        if let Stmt::Local(syn::Local {
            init: Some(init), ..
        }) = node
        {
            self.around(node, range(&init.expr).start..range(node).end);
        }
    }

    fn visit_item_mod(&mut self, node: &'ast syn::ItemMod) {
        visit::visit_item_mod(self, node);
        if let Some((braces, _)) = &node.content {
            self.around(node, Self::inside(braces));
        }
    }
}
