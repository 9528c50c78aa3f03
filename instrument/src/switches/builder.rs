//! Fills the table of a file's expressions.

use super::constants::Constant;
use super::shapes::{diverges, kind, may_need_drop, returned_iterator};
use super::tree::{Body, COMPARISON, Definition, ExprKind, Node, Returns, Role, Tree};
use crate::probes::{block_start, macro_bodies};
use crate::source::Source;
use crate::source::lexical::one_line;
use crate::syntax::{self, Use, bytes, is_lazy, last_name, mentions, range, statement_range};
use quote::ToTokens;
use std::ops::Range;
use syn::visit::Visit;
use syn::{BinOp, Block, Expr, Pat, ReturnType, Stmt, UnOp};

impl Tree {
    pub(crate) fn new(source: &Source) -> Tree {
        let mut builder = Builder {
            text: &source.text,
            tree: Tree::default(),
            parent: None,
            returns_typed: false,
        };
        builder.visit_file(source.syntax());
        let mut tree = builder.tree;
        tree.by_start = (0..tree.nodes.len()).collect();
        tree.by_start
            .sort_by_key(|&node| tree.nodes[node].range.start);
        tree
    }
}

struct Builder<'a> {
    text: &'a str,
    tree: Tree,
    parent: Option<usize>,
    /// Whether a `return` here has its type set by a signature.
    returns_typed: bool,
}

impl Visit<'_> for Builder<'_> {
    fn visit_item_fn(&mut self, item: &syn::ItemFn) {
        self.function(&item.attrs, &item.sig, &item.block);
    }

    fn visit_impl_item_fn(&mut self, item: &syn::ImplItemFn) {
        self.function(&item.attrs, &item.sig, &item.block);
    }

    fn visit_trait_item_fn(&mut self, item: &syn::TraitItemFn) {
        item.default
            .iter()
            .for_each(|body| self.function(&item.attrs, &item.sig, body));
    }

    fn visit_item_const(&mut self, item: &syn::ItemConst) {
        self.tree.constants.extend(Constant::of(item));
        syn::visit::visit_item_const(self, item);
    }

    fn visit_item_macro(&mut self, item: &syn::ItemMacro) {
        let mut repetitions = Vec::new();
        for (body, own) in macro_bodies(item) {
            let outer = (
                self.parent,
                std::mem::replace(&mut self.returns_typed, false),
            );
            self.parent = Some(self.push(
                body.brace_token.span.join().byte_range(),
                ExprKind::Closure,
                Role::Whole,
                false,
            ));
            self.block(&body, false, false);
            (self.parent, self.returns_typed) = outer;
            repetitions.extend(own);
        }
        let range = item.mac.delimiter.span().join().byte_range();
        self.tree.macros.push(Definition { range, repetitions });
    }

    /// Running code is walked by hand, so what arrives here is a constant.
    fn visit_expr(&mut self, expr: &Expr) {
        self.node(expr, Role::Constant, false);
    }
}

impl Builder<'_> {
    fn function(
        &mut self,
        attributes: &[syn::Attribute],
        signature: &syn::Signature,
        body: &Block,
    ) {
        self.visit_signature(signature);
        let braces = body.brace_token.span.join().byte_range();
        (self.tree.const_fns).extend(signature.constness.map(|_| braces));
        let returns = match (&signature.output, body.stmts.last()) {
            (ReturnType::Default, _) => Returns::Named(None),
            (ReturnType::Type(_, ty), _) if !mentions(ty.to_token_stream(), "impl") => {
                Returns::Named(Some(one_line(&self.text[bytes(ty)])))
            }
            (ReturnType::Type(_, ty), Some(Stmt::Expr(tail, None))) => {
                returned_iterator(ty, body, tail).unwrap_or(Returns::Opaque)
            }
            _ => Returns::Opaque,
        };
        let typed = matches!(returns, Returns::Named(_));
        if let Some(first) = body.stmts.first() {
            self.tree.bodies.insert(
                statement_range(first).start,
                Body {
                    node: self.tree.nodes.len(),
                    start: block_start(body, attributes),
                    returns,
                },
            );
        }
        // The body is a node of its own so that no site reaches out of a nested function.
        let outer = (
            self.parent,
            std::mem::replace(&mut self.returns_typed, typed),
        );
        self.parent = Some(self.push(
            body.brace_token.span.join().byte_range(),
            ExprKind::Closure,
            Role::Whole,
            false,
        ));
        self.block(body, true, typed);
        (self.parent, self.returns_typed) = outer;
    }

    /// `terminates`: no temporary outlives the block.
    fn block(&mut self, block: &Block, terminates: bool, typed: bool) {
        let has_variables = block
            .stmts
            .iter()
            .any(|statement| matches!(statement, Stmt::Local(_)));
        for (index, statement) in block.stmts.iter().enumerate() {
            let tail = if terminates && !has_variables {
                Role::Whole
            } else {
                Role::Tail
            };
            let role = |semi: bool| {
                if semi || index + 1 < block.stmts.len() {
                    Role::Statement(statement_range(statement).end)
                } else {
                    tail
                }
            };
            match statement {
                Stmt::Item(item) => self.visit_item(item),
                Stmt::Expr(Expr::Verbatim(_), _) => {}
                Stmt::Expr(expr, semi) => {
                    _ = self.node(
                        expr,
                        role(semi.is_some()),
                        typed && role(semi.is_some()) == tail,
                    )
                }
                Stmt::Macro(call) => {
                    let expr = Expr::Macro(syn::ExprMacro {
                        attrs: Vec::new(),
                        mac: call.mac.clone(),
                    });
                    self.node(&expr, role(call.semi_token.is_some()), false);
                }
                Stmt::Local(local) => {
                    self.visit_pat(&local.pat);
                    let Some(init) = &local.init else { continue };
                    let (pattern, typed) = match &local.pat {
                        Pat::Type(pattern) => {
                            (&*pattern.pat, !mentions(pattern.ty.to_token_stream(), "_"))
                        }
                        pattern => (pattern, false),
                    };
                    let simple = matches!(pattern, Pat::Ident(name) if name.by_ref.is_none());
                    self.node(
                        &init.expr,
                        if simple {
                            Role::Initializer
                        } else {
                            Role::Scrutinee
                        },
                        typed,
                    );
                    init.diverge
                        .iter()
                        .for_each(|(_, otherwise)| self.add(otherwise, Role::ElseIf));
                }
            }
        }
    }

    fn push(&mut self, range: Range<usize>, kind: ExprKind, role: Role, typed: bool) -> usize {
        self.tree.nodes.push(Node {
            range,
            parenthesized: false,
            parent: self.parent,
            operands: None,
            kind,
            role,
            typed,
            promotable: matches!(
                kind,
                ExprKind::Literal
                    | ExprKind::Sign
                    | ExprKind::Cast
                    | ExprKind::Reference
                    | ExprKind::Binary(4.., ..)
                    | ExprKind::Aggregate
            ),
            unnameable: kind == ExprKind::Closure,
            temporaries: false,
            jumps: kind == ExprKind::Jump,
            has_let: kind == ExprKind::Let,
        });
        self.tree.nodes.len() - 1
    }

    fn add(&mut self, expr: &Expr, role: Role) {
        self.node(expr, role, false);
    }

    fn node(&mut self, outer: &Expr, role: Role, typed: bool) -> usize {
        let expr = syntax::unparenthesized(outer);
        let id = self.push(range(outer), kind(expr, self.text), role, typed);
        let parent = self.parent.replace(id);
        self.children(id, expr, typed);
        self.parent = parent;

        let node = &mut self.tree.nodes[id];
        node.parenthesized = matches!(outer, Expr::Paren(_));
        node.promotable |= matches!(expr, Expr::Path(path) if last_name(&path.path).starts_with(char::is_uppercase));
        node.has_let = syntax::has_let(expr);
        // Unlike `&0`, `&mut 0` is never a constant.
        node.temporaries |=
            node.promotable && matches!(expr, Expr::Reference(e) if e.mutability.is_some());
        let in_place = matches!(role, Role::Receiver | Role::InPlace | Role::Scrutinee);
        let temporaries = match role {
            Role::Statement(_) | Role::Whole | Role::Initializer => false,
            _ => node.temporaries || in_place && may_need_drop(expr),
        };
        let promotable = node.promotable;
        let unnameable = node.unnameable;
        let jumps = node.jumps;
        if let Some(parent) = parent.map(|parent| &mut self.tree.nodes[parent]) {
            parent.promotable &= promotable;
            parent.unnameable |= unnameable
                && matches!(
                    parent.kind,
                    ExprKind::Adapter | ExprKind::Aggregate | ExprKind::Reference
                );
            parent.temporaries |= temporaries;
            parent.jumps |= jumps;
        }
        id
    }

    fn children(&mut self, id: usize, expr: &Expr, typed: bool) {
        match expr {
            Expr::Binary(e) => {
                let (left, right) = match self.tree.nodes[id].kind {
                    _ if is_lazy(&e.op) => (Role::Whole, Role::Whole),
                    ExprKind::Binary(COMPARISON, ..) => (Role::InPlace, Role::InPlace),
                    ExprKind::Binary(0, ..) => (Role::InPlace, Role::Value),
                    _ => (Role::Value, Role::Value),
                };
                let boolean = matches!(e.op, BinOp::And(_) | BinOp::Or(_));
                self.tree.nodes[id].operands = Some((
                    self.node(&e.left, left, boolean),
                    self.node(&e.right, right, boolean),
                ));
            }
            Expr::Assign(e) => {
                self.add(&e.left, Role::InPlace);
                self.add(&e.right, Role::Value);
            }
            Expr::Unary(e) if matches!(e.op, UnOp::Deref(_)) => self.add(&e.expr, Role::InPlace),
            Expr::Reference(syn::ExprReference { expr, .. })
            | Expr::RawAddr(syn::ExprRawAddr { expr, .. })
            | Expr::Field(syn::ExprField { base: expr, .. }) => self.add(expr, Role::InPlace),
            Expr::Unary(syn::ExprUnary { expr, .. })
            | Expr::Cast(syn::ExprCast { expr, .. })
            | Expr::Try(syn::ExprTry { expr, .. })
            | Expr::Await(syn::ExprAwait { base: expr, .. })
            | Expr::Break(syn::ExprBreak {
                expr: Some(expr), ..
            }) => self.add(expr, Role::Value),
            Expr::Return(syn::ExprReturn {
                expr: Some(expr), ..
            }) => _ = self.node(expr, Role::Value, self.returns_typed),
            Expr::Index(e) => {
                self.add(&e.expr, Role::InPlace);
                self.add(&e.index, Role::Value);
            }
            Expr::Call(e) => {
                self.add(&e.func, Role::InPlace);
                e.args
                    .iter()
                    .for_each(|argument| self.add(argument, Role::Value));
            }
            Expr::MethodCall(e) => {
                self.add(&e.receiver, Role::Receiver);
                e.turbofish
                    .iter()
                    .for_each(|types| self.visit_angle_bracketed_generic_arguments(types));
                e.args
                    .iter()
                    .for_each(|argument| self.add(argument, Role::Value));
            }
            Expr::Array(syn::ExprArray { elems, .. })
            | Expr::Tuple(syn::ExprTuple { elems, .. }) => {
                elems
                    .iter()
                    .for_each(|element| self.add(element, Role::Value));
            }
            Expr::Repeat(e) => {
                self.add(&e.expr, Role::Value);
                self.add(&e.len, Role::Constant);
            }
            Expr::Range(e) => e
                .start
                .iter()
                .chain(&e.end)
                .for_each(|bound| self.add(bound, Role::Value)),
            Expr::Struct(e) => {
                e.fields
                    .iter()
                    .for_each(|field| self.add(&field.expr, Role::Value));
                e.rest.iter().for_each(|rest| self.add(rest, Role::InPlace));
            }
            Expr::Let(e) => {
                self.visit_pat(&e.pat);
                self.add(&e.expr, Role::Scrutinee);
            }
            Expr::Block(syn::ExprBlock { block, .. })
            | Expr::Unsafe(syn::ExprUnsafe { block, .. }) => {
                self.block(
                    block,
                    matches!(
                        self.tree.nodes[id].role,
                        Role::Whole | Role::ElseIf | Role::Statement(_)
                    ),
                    typed,
                );
            }
            Expr::Const(e) => {
                self.tree.nodes[id].role = Role::Constant;
                self.block(&e.block, true, false);
            }
            Expr::Closure(_) | Expr::Async(_) => {
                let outer = std::mem::replace(&mut self.returns_typed, false);
                match expr {
                    // A body after `-> Type` must stay a block.
                    Expr::Closure(e) if matches!(e.output, ReturnType::Type(..)) => {
                        self.add(&e.body, Role::ElseIf)
                    }
                    Expr::Closure(e) => self.add(&e.body, Role::Whole),
                    Expr::Async(e) => self.block(&e.block, true, false),
                    _ => {}
                }
                self.returns_typed = outer;
            }
            Expr::If(e) => {
                self.node(&e.cond, Role::Whole, true);
                self.block(&e.then_branch, true, typed);
                e.else_branch
                    .iter()
                    .for_each(|(_, otherwise)| _ = self.node(otherwise, Role::ElseIf, typed));
            }
            Expr::While(e) => {
                self.node(&e.cond, Role::Whole, true);
                self.block(&e.body, true, true);
            }
            Expr::ForLoop(e) => {
                self.add(&e.expr, Role::Iterated);
                self.block(&e.body, true, true);
            }
            Expr::Loop(e) => self.block(&e.body, true, true),
            Expr::Match(e) => self.arms(id, e, typed),
            Expr::Macro(e) => {
                for argument in syntax::arguments(&e.mac).unwrap_or_default() {
                    let role = match argument.usage {
                        Use::Quoted | Use::Format => Role::Quoted,
                        Use::Guard => Role::Whole,
                        Use::Evaluated | Use::OnFailure => Role::InPlace,
                    };
                    self.add(&argument.expr, role);
                }
            }
            _ => {}
        }
    }

    fn arms(&mut self, id: usize, e: &syn::ExprMatch, typed: bool) {
        self.add(&e.expr, Role::Scrutinee);
        let with_value = e.arms.iter().filter(|arm| !diverges(&arm.body)).count();
        let used = matches!(
            self.tree.nodes[id].role,
            Role::Initializer | Role::Receiver | Role::InPlace | Role::Scrutinee
        );
        for arm in &e.arms {
            let (pattern, guard) = syntax::pattern_and_guard(arm);
            self.visit_pat(pattern);
            guard
                .into_iter()
                .for_each(|guard| _ = self.node(guard, Role::Whole, true));
            self.node(&arm.body, Role::Whole, typed);
            // Without the only arm that gives a value, the plain edit may have no type to infer.
            if guard.is_none() && (typed || !used || with_value > 1 || diverges(&arm.body)) {
                let start = arm
                    .attrs
                    .first()
                    .map_or_else(|| bytes(pattern), bytes)
                    .start;
                self.tree
                    .guards
                    .insert(start, bytes(&arm.fat_arrow_token).start);
            }
        }
    }
}
