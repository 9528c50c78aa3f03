//! Code as it is spelled in mutants' names. The spacing is cargo-mutants', odd cases and all, since
//! users' filters match on those names.

use proc_macro2::{Delimiter, TokenStream, TokenTree};
use quote::ToTokens;

/// Names of our own operators' mutants quote at most this many characters of code.
const LONGEST: usize = 60;

/// Tokens with few spaces: `Result<&'a str, E>`, `A | B`, `Item = T`.
pub(super) fn spell(node: &impl ToTokens) -> String {
    spell_tokens(node.to_token_stream())
}

fn spell_tokens(tokens: TokenStream) -> String {
    let mut text = String::new();
    let mut after_word = false;
    for token in tokens {
        let pause = text.ends_with([',', ';']) || text.ends_with("->");
        let space = match &token {
            _ if pause => true,
            TokenTree::Group(_) => false,
            TokenTree::Punct(bar) if bar.as_char() == '|' => {
                !text.is_empty() && !text.ends_with('|')
            }
            TokenTree::Punct(punct) => after_word && !",;<>:.!".contains(punct.as_char()),
            _ => after_word || text.ends_with(['=', '|']) || text.ends_with("=>"),
        };
        if space {
            text.push(' ');
        }
        after_word = matches!(token, TokenTree::Ident(_) | TokenTree::Literal(_));
        text += &match token {
            TokenTree::Group(group) => match (group.delimiter(), spell_tokens(group.stream())) {
                (Delimiter::Parenthesis, inner) => format!("({inner})"),
                (Delimiter::Bracket, inner) => format!("[{inner}]"),
                (Delimiter::Brace, inner) => format!("{{{inner}}}"),
                (Delimiter::None, inner) => inner,
            },
            other => other.to_string(),
        };
    }
    text
}

/// Text with each line break and the indentation after it made one space.
pub(super) fn unwrapped(text: &str) -> String {
    let mut lines = text.lines();
    let mut joined = lines.next().unwrap_or_default().to_owned();
    for line in lines {
        if !joined.ends_with(' ') {
            joined.push(' ');
        }
        joined += line.trim_start_matches([' ', '\t']);
    }
    joined
}

/// [`unwrapped`], and cut short if it is long.
pub(super) fn brief(text: &str) -> String {
    let text = unwrapped(text);
    match text.char_indices().nth(LONGEST) {
        Some((end, _)) => format!("{}...", text[..end].trim_end()),
        None => text,
    }
}
