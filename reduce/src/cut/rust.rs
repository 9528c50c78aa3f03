//! Rust by syntax: nodes that can be deleted, and constructs that one of their parts can replace.

use std::ops::Range;

use proc_macro2::{Delimiter, TokenStream, TokenTree};
use syn::punctuated::Punctuated;
use syn::spanned::Spanned;
use syn::visit::{self, Visit};
use syn::{Expr, Stmt};

use super::{Level, Shell};

/// syn takes some fifty times a text's size. Larger ones are cut by brackets first.
const LARGEST: usize = 2 << 20;
/// Finding an expression's span takes time in proportion to its size, so shells come late.
const LARGEST_FOR_SHELLS: usize = 64 << 10;
/// The parser recurses at most once for each token of a chain; see [`is_shallow`].
const LONGEST_CHAIN: usize = 4000;
const STACK: usize = 512 << 20;

/// A parsed file, which can tell where its nodes are.
pub(super) struct Parsed<'a> {
    pub(super) file: &'a syn::File,
    /// The length of the byte order mark and shebang, which spans do not count.
    skipped: usize,
}

impl Parsed<'_> {
    pub(super) fn range(&self, node: &dyn Spanned) -> Range<usize> {
        let range = node.span().byte_range();
        range.start + self.skipped..range.end + self.skipped
    }
}

/// Parses on a thread of its own, for its stack, and because spans hold the text until their
/// thread ends. `None` if the text is not Rust, or too large or deep.
pub(super) fn with_parsed<T: Send>(
    text: &[u8],
    read: impl FnOnce(&Parsed) -> T + Send,
) -> Option<T> {
    let source = str::from_utf8(super::without_bom(text))
        .ok()
        .filter(|source| source.len() <= LARGEST)?;
    let has_shebang = source
        .strip_prefix("#!")
        .is_some_and(|rest| !rest.trim_start().starts_with('['));
    let source = if has_shebang {
        &source[source.find('\n')?..]
    } else {
        source
    };
    let parse = || {
        let tokens: TokenStream = source.parse().ok().filter(is_shallow)?;
        Some(read(&Parsed {
            file: &syn::parse2(tokens).ok()?,
            skipped: text.len() - source.len(),
        }))
    };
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

/// Bounds the depth of the tree without building it: by the number of tokens since the start of
/// the statement or list item, summed over the groups around them.
fn is_shallow(tokens: &TokenStream) -> bool {
    let mut pending = vec![(tokens.clone(), 0)];
    while let Some((tokens, base)) = pending.pop() {
        // In `A<B, A<B, ..` and `|a, b| |a, b| ..` a comma ends nothing.
        let (mut chain, mut commas_nest, mut after_braces) = (base, false, false);
        for token in tokens {
            let ends_chain = match &token {
                TokenTree::Punct(punct) => {
                    commas_nest |= matches!(punct.as_char(), '<' | '|');
                    punct.as_char() == ';' || (punct.as_char() == ',' && !commas_nest)
                }
                TokenTree::Ident(word) => after_braces && word != "else" && word != "as",
                _ => false,
            };
            if ends_chain {
                (chain, commas_nest) = (base, false);
            }
            // Attributes come in long rows, a doc comment's lines among them, and do not nest.
            let in_attribute = matches!(&token, TokenTree::Punct(punct) if punct.as_char() == '#');
            chain += usize::from(!in_attribute);
            after_braces =
                matches!(&token, TokenTree::Group(group) if group.delimiter() == Delimiter::Brace);
            if chain > LONGEST_CHAIN {
                return false;
            }
            if let TokenTree::Group(group) = token {
                pending.push((group.stream(), chain));
            }
        }
    }
    true
}

pub(super) fn nodes(text: &[u8], level: &mut Level) {
    let wanted = level.depth;
    let found = with_parsed(text, |parsed| {
        let mut nodes = Nodes {
            parsed,
            wanted,
            depth: 0,
            found: Vec::new(),
        };
        nodes.visit_file(parsed.file);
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
struct Nodes<'a> {
    parsed: &'a Parsed<'a>,
    wanted: usize,
    depth: usize,
    found: Vec<Range<usize>>,
}

impl Nodes<'_> {
    fn node(&mut self, node: &dyn Spanned, inside: impl FnOnce(&mut Self)) {
        if self.depth == self.wanted {
            self.found.push(self.parsed.range(node));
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

impl<'ast> Visit<'ast> for Nodes<'_> {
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
    let found = with_parsed(text, |parsed| {
        let mut shells = Shells {
            parsed,
            found: Vec::new(),
        };
        shells.visit_file(parsed.file);
        shells.found
    });
    found.unwrap_or_default()
}

struct Shells<'a> {
    parsed: &'a Parsed<'a>,
    found: Vec<Shell>,
}

impl Shells<'_> {
    fn around(&mut self, whole: &dyn Spanned, part: Range<usize>) {
        let whole = self.parsed.range(whole);
        self.found
            .push(vec![whole.start..part.start, part.end..whole.end]);
    }

    fn inside(&self, braces: &syn::token::Brace) -> Range<usize> {
        self.parsed.range(&braces.span.open()).end..self.parsed.range(&braces.span.close()).start
    }
}

impl<'ast> Visit<'ast> for Shells<'_> {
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
            self.around(node, self.parsed.range(part));
        }
        if let Some(body) = body {
            self.around(node, self.inside(&body.brace_token));
        }
    }

    fn visit_stmt(&mut self, node: &'ast Stmt) {
        visit::visit_stmt(self, node);
        if let Stmt::Local(syn::Local {
            init: Some(init), ..
        }) = node
        {
            self.around(
                node,
                self.parsed.range(&init.expr).start..self.parsed.range(node).end,
            );
        }
    }

    fn visit_item_mod(&mut self, node: &'ast syn::ItemMod) {
        visit::visit_item_mod(self, node);
        if let Some((braces, _)) = &node.content {
            self.around(node, self.inside(braces));
        }
    }
}
