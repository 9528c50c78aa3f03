//! What the look of an expression or a type tells about it, where types are unknown.

use super::tree::{ExprKind, Returns, precedence};
use crate::syntax::{self, bytes, last_name, mentions};
use quote::ToTokens;
use syn::{Block, Expr, GenericArgument, PathArguments, Stmt, Type, UnOp};

/// Methods whose result's type holds that of their receiver, and of any closure.
const ADAPTERS: [&str; 30] = [
    "by_ref",
    "chain",
    "clone",
    "cloned",
    "copied",
    "cycle",
    "enumerate",
    "filter",
    "filter_map",
    "flat_map",
    "flatten",
    "fuse",
    "inspect",
    "into_iter",
    "into_par_iter",
    "map",
    "map_while",
    "peekable",
    "rev",
    "rsplit",
    "scan",
    "skip",
    "skip_while",
    "split",
    "splitn",
    "step_by",
    "take",
    "take_while",
    "tuple_windows",
    "zip",
];

pub(super) fn kind(expr: &Expr, text: &str) -> ExprKind {
    match expr {
        Expr::Lit(_) => ExprKind::Literal,
        Expr::Path(_) | Expr::Field(_) | Expr::Index(_) => ExprKind::Place,
        Expr::Unary(e) if matches!(e.op, UnOp::Deref(_)) => ExprKind::Place,
        Expr::Unary(_) => ExprKind::Sign,
        Expr::Cast(_) => ExprKind::Cast,
        Expr::Reference(_) => ExprKind::Reference,
        Expr::Binary(e) => {
            let operator = bytes(&e.op);
            ExprKind::Binary(
                precedence(&text[operator.clone()]),
                operator.start,
                operator.end,
            )
        }
        Expr::MethodCall(e) if ADAPTERS.iter().any(|name| e.method == name) => ExprKind::Adapter,
        Expr::Call(e) if matches!(&*e.func, Expr::Path(f) if last_name(&f.path).starts_with(char::is_uppercase)) => {
            ExprKind::Aggregate
        }
        Expr::MethodCall(_) | Expr::Call(_) => ExprKind::Call,
        Expr::Array(_) | Expr::Range(_) | Expr::Repeat(_) | Expr::Struct(_) | Expr::Tuple(_) => {
            ExprKind::Aggregate
        }
        Expr::Closure(_) | Expr::Async(_) => ExprKind::Closure,
        Expr::Let(_) => ExprKind::Let,
        Expr::Break(_) | Expr::Continue(_) => ExprKind::Jump,
        _ => ExprKind::Other,
    }
}

pub(super) fn diverges(expr: &Expr) -> bool {
    let panics = |call: &syn::Macro| {
        matches!(
            syntax::macro_name(call).as_str(),
            "panic" | "unreachable" | "todo" | "unimplemented" | "bail"
        )
    };
    match expr {
        Expr::Return(_) | Expr::Break(_) | Expr::Continue(_) => true,
        Expr::Macro(e) => panics(&e.mac),
        Expr::Block(e) => match e.block.stmts.last() {
            Some(Stmt::Expr(last, _)) => diverges(last),
            Some(Stmt::Macro(last)) => panics(&last.mac),
            _ => false,
        },
        _ => false,
    }
}

/// Whether an expression makes a value that may have a destructor.
pub(super) fn may_need_drop(expr: &Expr) -> bool {
    match expr {
        Expr::MethodCall(call) => {
            let name = call.method.to_string();
            !(name.starts_with("as_")
                || name.starts_with("is_")
                || ["len", "count", "iter", "chars", "bytes"].contains(&name.as_str()))
        }
        Expr::Path(_)
        | Expr::Field(_)
        | Expr::Index(_)
        | Expr::Lit(_)
        | Expr::Cast(_)
        | Expr::Reference(_) => false,
        Expr::Unary(e) => !matches!(e.op, UnOp::Deref(_)) && may_need_drop(&e.expr),
        Expr::Binary(e) => may_need_drop(&e.left) || may_need_drop(&e.right),
        Expr::Paren(e) => may_need_drop(&e.expr),
        Expr::Range(_) => false,
        Expr::Array(syn::ExprArray { elems, .. }) | Expr::Tuple(syn::ExprTuple { elems, .. }) => {
            !elems.iter().all(|element| matches!(element, Expr::Lit(_)))
        }
        _ => true,
    }
}

/// Where a function whose result is of this type makes its iterator, if only its `tail` does.
pub(super) fn returned_iterator(ty: &Type, body: &Block, tail: &Expr) -> Option<Returns> {
    let tokens = body.to_token_stream().to_string();
    let returns = || tokens.split("return ").skip(1);
    if !syntax::attributes(tail).is_empty() {
        return None;
    } else if is_plain_iterator(ty) {
        return (returns().count() == 0).then(|| Returns::Iterator(syntax::range(tail), None));
    }
    let (Type::Path(outer), Expr::Call(call)) = (ty, tail) else {
        return None;
    };
    let PathArguments::AngleBracketed(inside) = &outer.path.segments.last()?.arguments else {
        return None;
    };
    let called = call.func.to_token_stream().to_string();
    let variant = ["Ok", "Some"].into_iter().find(|it| *it == called)?;
    let value = syntax::range(call.args.first()?);
    (matches!(inside.args.first()?, GenericArgument::Type(it) if is_plain_iterator(it))
        && returns().all(|rest| rest.starts_with("Err (") || rest.starts_with("None")))
    .then_some(Returns::Iterator(value, Some(variant)))
}

/// `impl Iterator`, with no other bounds than the runtime's `Items` passes on.
fn is_plain_iterator(ty: &Type) -> bool {
    const PASSED_ON: [&str; 4] = [
        "Iterator",
        "DoubleEndedIterator",
        "ExactSizeIterator",
        "FusedIterator",
    ];
    let Type::ImplTrait(opaque) = ty else {
        return false;
    };
    opaque.bounds.iter().all(|bound| match bound {
        syn::TypeParamBound::Trait(bound) => {
            PASSED_ON.contains(&last_name(&bound.path).as_str())
                && !mentions(bound.to_token_stream(), "impl")
        }
        _ => true,
    })
}
