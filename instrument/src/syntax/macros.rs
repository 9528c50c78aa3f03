//! The standard macros whose arguments are expressions, and what each does with them.

use syn::parse::ParseStream;
use syn::punctuated::Punctuated;
use syn::{Expr, Macro, Pat, Token};

/// An expression among a macro's arguments.
#[non_exhaustive]
pub struct Argument {
    /// The expression, without any `name =` before it.
    pub expr: Expr,
    /// What the macro does with it.
    pub usage: Use,
}

/// What a macro does with an argument.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Use {
    /// Evaluates it, perhaps as a place.
    Evaluated,
    /// Evaluates it and shows its text, so that an edit inside it would change a message.
    Quoted,
    /// Reads it at compile time, as a format string.
    Format,
    /// Evaluates it only if the assertion fails.
    OnFailure,
    /// Evaluates it if the pattern before it matched.
    Guard,
}

/// A macro's name, without its path.
pub fn macro_name(call: &Macro) -> String {
    super::last_name(&call.path)
}

/// The arguments of a call to one of the standard macros that take expressions; `None` for any
/// other macro.
pub fn arguments(call: &Macro) -> Option<Vec<Argument>> {
    let name = macro_name(call);
    // How many arguments come before the format string, and when those after it are evaluated.
    let (leading, trailing) = match name.strip_prefix("debug_").unwrap_or(&name) {
        "matches" => return call.parse_body_with(matches).ok(),
        "vec" => return call.parse_body_with(elements).ok(),
        "try" | "ready" | "pin" | "dbg" => (usize::MAX, Use::Evaluated),
        "format" | "format_args" | "print" | "println" | "eprint" | "eprintln" | "panic"
        | "unreachable" | "todo" | "unimplemented" => (0, Use::Evaluated),
        "write" | "writeln" => (1, Use::Evaluated),
        "assert" => (1, Use::OnFailure),
        "assert_eq" | "assert_ne" => (2, Use::OnFailure),
        _ => return None,
    };
    let list = call
        .parse_body_with(Punctuated::<Expr, Token![,]>::parse_terminated)
        .ok()?;
    let quotes = name == "dbg" || name.ends_with("assert") && list.len() == 1;
    let argument = |(index, expr): (usize, Expr)| match expr {
        _ if quotes => Argument {
            expr,
            usage: Use::Quoted,
        },
        _ if index < leading => Argument {
            expr,
            usage: Use::Evaluated,
        },
        _ if index == leading => Argument {
            expr,
            usage: Use::Format,
        },
        Expr::Assign(named) => Argument {
            expr: *named.right,
            usage: trailing,
        },
        _ => Argument {
            expr,
            usage: trailing,
        },
    };
    Some(list.into_iter().enumerate().map(argument).collect())
}

/// `a, b, c` or `a; n`.
fn elements(input: ParseStream) -> syn::Result<Vec<Argument>> {
    let mut list = Vec::new();
    while !input.is_empty() {
        list.push(Argument {
            expr: input.parse()?,
            usage: Use::Evaluated,
        });
        if !input.is_empty() && input.parse::<Option<Token![;]>>()?.is_none() {
            input.parse::<Token![,]>()?;
        }
    }
    Ok(list)
}

/// `value, pattern if guard`.
fn matches(input: ParseStream) -> syn::Result<Vec<Argument>> {
    let mut list = vec![Argument {
        expr: input.parse()?,
        usage: Use::Evaluated,
    }];
    input.parse::<Token![,]>()?;
    Pat::parse_multi_with_leading_vert(input)?;
    if input.parse::<Option<Token![if]>>()?.is_some() {
        list.push(Argument {
            expr: input.parse()?,
            usage: Use::Guard,
        });
    }
    input.parse::<Option<Token![,]>>()?;
    Ok(list)
}
