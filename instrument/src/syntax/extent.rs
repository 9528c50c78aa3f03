//! Byte ranges of nodes. syn finds a span by printing the whole node, which takes quadratic time
//! over a tree, so expressions and statements are measured along their edges instead.

use std::ops::Range;
use syn::spanned::Spanned;
use syn::{AttrStyle, Block, Expr, Label, Stmt};

/// The bytes of any node, with its attributes. It takes time in proportion to the node's size.
pub fn bytes(node: &impl Spanned) -> Range<usize> {
    node.span().byte_range()
}

/// The bytes of an expression, without its attributes.
pub fn range(expr: &Expr) -> Range<usize> {
    start(expr)..end(expr)
}

/// The bytes of a statement, with its attributes and its semicolon.
pub fn statement_range(statement: &Stmt) -> Range<usize> {
    let own = match statement {
        Stmt::Local(local) => bytes(&local.let_token).start..bytes(&local.semi_token).end,
        Stmt::Expr(Expr::Verbatim(_), _) | Stmt::Item(_) => bytes(statement),
        Stmt::Expr(expr, semi) => {
            start(expr)..semi.map_or_else(|| end(expr), |semi| bytes(&semi).end)
        }
        Stmt::Macro(call) => {
            let end = call
                .semi_token
                .map_or(call.mac.delimiter.span().close(), |semi| semi.span());
            bytes(&call.mac.path).start..end.byte_range().end
        }
    };
    let attribute = super::statement_attributes(statement)
        .first()
        .filter(|first| matches!(first.style, AttrStyle::Outer));
    attribute.map_or(own.start, |first| bytes(&first.pound_token).start)..own.end
}

fn start(mut expr: &Expr) -> usize {
    let labelled = |label: &Option<Label>, keyword| {
        label
            .as_ref()
            .map_or(keyword, |label| label.name.apostrophe)
    };
    let path = |qself: &Option<syn::QSelf>, path: &syn::Path| match (
        qself,
        &path.leading_colon,
        path.segments.first(),
    ) {
        (Some(qself), ..) => qself.lt_token.span(),
        (None, None, Some(first)) => first.ident.span(),
        _ => path.span(),
    };
    let first = loop {
        expr = match expr {
            Expr::Assign(e) => &e.left,
            Expr::Await(e) => &e.base,
            Expr::Binary(e) => &e.left,
            Expr::Call(e) => &e.func,
            Expr::Cast(e) => &e.expr,
            Expr::Field(e) => &e.base,
            Expr::Index(e) => &e.expr,
            Expr::MethodCall(e) => &e.receiver,
            Expr::Try(e) => &e.expr,
            Expr::Range(syn::ExprRange {
                start: Some(start), ..
            }) => start,
            Expr::Range(e) => break e.limits.span(),
            Expr::Array(e) => break e.bracket_token.span.open(),
            Expr::Async(e) => break e.async_token.span,
            Expr::Block(e) => break labelled(&e.label, e.block.brace_token.span.open()),
            Expr::Break(e) => break e.break_token.span,
            Expr::Closure(e) => {
                let words = [
                    e.lifetimes.as_ref().map(|l| l.for_token.span),
                    e.constness.map(|t| t.span),
                    e.asyncness.map(|t| t.span),
                    e.capture.map(|t| t.span),
                ];
                break words
                    .into_iter()
                    .flatten()
                    .next()
                    .unwrap_or(e.inputs_begin.span());
            }
            Expr::Const(e) => break e.const_token.span,
            Expr::Continue(e) => break e.continue_token.span,
            Expr::ForLoop(e) => break labelled(&e.label, e.for_token.span),
            Expr::If(e) => break e.if_token.span,
            Expr::Let(e) => break e.let_token.span,
            Expr::Lit(e) => break e.lit.span(),
            Expr::Loop(e) => break labelled(&e.label, e.loop_token.span),
            Expr::Macro(e) => break path(&None, &e.mac.path),
            Expr::Match(e) => break e.match_token.span,
            Expr::Paren(e) => break e.paren_token.span.open(),
            Expr::Path(e) => break path(&e.qself, &e.path),
            Expr::RawAddr(e) => break e.and_token.span(),
            Expr::Reference(e) => break e.and_token.span(),
            Expr::Repeat(e) => break e.bracket_token.span.open(),
            Expr::Return(e) => break e.return_token.span,
            Expr::Struct(e) => break path(&e.qself, &e.path),
            Expr::Tuple(e) => break e.paren_token.span.open(),
            Expr::Unary(e) => break e.op.span(),
            Expr::Unsafe(e) => break e.unsafe_token.span,
            Expr::While(e) => break labelled(&e.label, e.while_token.span),
            _ => break expr.span(),
        }
    };
    first.byte_range().start
}

fn end(mut expr: &Expr) -> usize {
    let close = |block: &Block| block.brace_token.span.close();
    let last = loop {
        expr = match expr {
            Expr::Assign(e) => &e.right,
            Expr::Binary(e) => &e.right,
            Expr::Closure(e) => &e.body,
            Expr::Let(e) => &e.expr,
            Expr::RawAddr(e) => &e.expr,
            Expr::Reference(e) => &e.expr,
            Expr::Unary(e) => &e.expr,
            Expr::Break(syn::ExprBreak {
                expr: Some(last), ..
            })
            | Expr::Return(syn::ExprReturn {
                expr: Some(last), ..
            })
            | Expr::Range(syn::ExprRange {
                end: Some(last), ..
            })
            | Expr::If(syn::ExprIf {
                else_branch: Some((_, last)),
                ..
            }) => last,
            Expr::If(e) => break close(&e.then_branch),
            Expr::Array(e) => break e.bracket_token.span.close(),
            Expr::Async(e) => break close(&e.block),
            Expr::Await(e) => break e.await_token.span,
            Expr::Block(e) => break close(&e.block),
            Expr::Call(e) => break e.paren_token.span.close(),
            Expr::Cast(e) => break e.ty.span(),
            Expr::Field(e) => break e.member.span(),
            Expr::ForLoop(e) => break close(&e.body),
            Expr::Index(e) => break e.bracket_token.span.close(),
            Expr::Lit(e) => break e.lit.span(),
            Expr::Loop(e) => break close(&e.body),
            Expr::Macro(e) => break e.mac.delimiter.span().close(),
            Expr::Match(e) => break e.brace_token.span.close(),
            Expr::MethodCall(e) => break e.paren_token.span.close(),
            Expr::Paren(e) => break e.paren_token.span.close(),
            Expr::Path(e) => match e.path.segments.last() {
                Some(last) if last.arguments.is_none() => break last.ident.span(),
                _ => break expr.span(),
            },
            Expr::Repeat(e) => break e.bracket_token.span.close(),
            Expr::Struct(e) => break e.brace_token.span.close(),
            Expr::Try(e) => break e.question_token.span(),
            Expr::Tuple(e) => break e.paren_token.span.close(),
            Expr::Unsafe(e) => break close(&e.block),
            Expr::While(e) => break close(&e.body),
            _ => break expr.span(),
        }
    };
    last.byte_range().end
}
