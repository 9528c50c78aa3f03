//! What a forgotten statement or a wrong name leaves behind: an empty block, or a variable that
//! nothing uses or changes.

use super::items::Kind;
use super::pieces::tokens;
use super::versions::Version;
use std::collections::HashMap;

/// Each line of a function that has a loose end, with what that is.
pub(super) fn of(version: &Version) -> Vec<(u32, String)> {
    let Kind::Function { body, .. } = &version.item.kind else {
        return Vec::new();
    };
    // A name may be used inside a format string too.
    let code = &version.file.code[version.item.range.clone()];
    let mut uses: HashMap<&str, usize> = HashMap::new();
    for word in code.split(|c: char| !c.is_alphanumeric() && c != '_') {
        *uses.entry(word).or_default() += 1;
    }
    let is_unused = |name: &str| name.starts_with(char::is_lowercase) && uses.get(name) == Some(&1);
    let all = Vec::from_iter(tokens(code));
    let mut found = Vec::new();
    for (line, next) in version.lines.iter().zip(&version.lines[1..]) {
        let words: Vec<_> = tokens(line.text).filter(|it| *it != "mut").collect();
        let mut declared = words.windows(4).filter_map(|words| match *words {
            ["let", name, "=" | ":", _] => Some(name),
            ["(" | ",", name, ":", after] if after != ":" && line.range.start < body.start => {
                Some(name)
            }
            _ => None,
        });
        // A comment in a block says that it is meant to be empty, and so does `=> {`.
        let is_empty = line.text.ends_with('{')
            && !line.text.ends_with("=> {")
            && next.text.starts_with('}')
            && next.number == line.number + 1;
        if let Some(name) = declared.find(|name| is_unused(name)) {
            found.push((line.number, format!("`{name}` is never used")));
        } else if let ["let", "mut", name, ..] = Vec::from_iter(tokens(line.text))[..]
            && is_never_changed(name, &all)
        {
            found.push((line.number, format!("`{name}` is `mut`, but never changed")));
        } else if is_empty {
            found.push((line.number, "its block is empty".to_owned()));
        }
    }
    found
}

/// Whether a variable is surely only read. A method, a call or a macro might change it.
fn is_never_changed(name: &str, tokens: &[&str]) -> bool {
    let is_read = |at: usize| match (&tokens[..at], &tokens[at + 1..]) {
        ([.., "let", "mut"], rest) => rest.iter().find(|it| ["=", ";"].contains(it)) == Some(&"="),
        ([.., "mut"], _) | (_, ["." | "[" | "(" | "!", ..]) => false,
        (_, ["=", "=" | ">", ..] | ["<" | ">", "=", ..]) => true,
        (_, ["=", ..] | [_, "=", ..] | ["<", "<", "=", ..] | [">", ">", "=", ..]) => false,
        (before, _) => match opener(before).map(|at| &before[..=at]) {
            Some([.., "!", _]) => false,
            // Not as an argument, but perhaps in `(a, b) = ..`.
            Some([.., ";" | "{" | "}", "(" | "["]) => false,
            _ => true,
        },
    };
    !tokens.contains(&"ref")
        && (0..tokens.len())
            .filter(|&at| tokens[at] == name)
            .all(is_read)
}

/// The position of the last bracket that is still open after these tokens.
fn opener(tokens: &[&str]) -> Option<usize> {
    let mut depth = 0;
    tokens.iter().rposition(|token| {
        depth += isize::from(")]}".contains(token)) - isize::from("([{".contains(token));
        depth < 0
    })
}

#[cfg(test)]
mod tests {
    use super::super::versions::File;
    use super::*;

    #[test]
    fn unused_variables_and_empty_blocks_are_found() {
        let text = "fn f(a: u8, b: u8, _c: u8) {\nlet mut d = a;\nlet e = 1;\nif g(\"{e}\") {\n}\nloop {\n// Wait.\n}\n}";
        let files = [File::parse("a.rs", text).unwrap()];
        let expected = [
            (1, "`b` is never used"),
            (2, "`d` is never used"),
            (4, "its block is empty"),
        ];
        assert_eq!(
            of(&Version::all(&files)[0]),
            expected.map(|(line, what)| (line, what.to_owned()))
        );
    }

    #[test]
    fn a_variable_is_unchanged_only_if_every_use_reads_it() {
        let is_unchanged = |rest: &str| {
            let code = format!("let mut n = 0; {rest}");
            is_never_changed("n", &Vec::from_iter(tokens(&code)))
        };
        assert!(is_unchanged("if n == 1 || n <= 3 { g(n) } n"));
        for rest in [
            "n = 1;",
            "n += 1;",
            "n <<= 1;",
            "g(&mut n)",
            "n.grow()",
            "bump!(a, n)",
            "(m, n) = g();",
            "let ref mut m = n;",
        ] {
            assert!(!is_unchanged(rest), "{rest}");
        }
    }
}
