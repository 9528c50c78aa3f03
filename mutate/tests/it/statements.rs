//! The statements that a slice is made of, and how each is switched off.

use mergelens_instrument::Source;
use mergelens_mutate::{Statement, find_statements};

fn statements(text: &str) -> Vec<Statement> {
    find_statements(&Source::parse(text).unwrap())
}

/// `expected` is the body with its first statement switched off, if it can be.
#[track_caller]
fn check(body: &str, expected: Option<&str>) {
    let function = |body| format!("fn f() {{ {body} }}");
    let deletion = statements(&function(body)).remove(0).deletion;
    assert_eq!(
        deletion.map(|edit| edit.apply(&function(body))),
        expected.map(function),
        "{body}"
    );
}

#[test]
fn a_statement_goes_whole_unless_it_gives_a_value() {
    check("g();", Some(""));
    check("m!();", Some(""));
    check("if a {} b", Some(" b"));
    check("m! {} b", Some(" b"));
    check("m! {}", None);
    check("#[cfg(a)] g();", None);
    check("let a = g(); a", Some("let a = Default::default(); a"));
    check("let a;", None);
    check("let A = a else { return };", None);
}

#[test]
fn a_value_becomes_the_default_unless_it_plainly_is() {
    for value in [
        "1",
        "0.5",
        "true",
        "\"a\"",
        "'a'",
        "a",
        "T::new(1)",
        "T::other()",
        "vec![1]",
        "-a",
    ] {
        check(value, Some("Default::default()"));
    }
    for value in [
        "0",
        "0.0",
        "false",
        "\"\"",
        "None",
        "T::new()",
        "T::default()",
        "vec![]",
    ] {
        check(&format!("let a = {value};"), None);
    }
}

#[test]
fn a_last_expression_without_a_value_becomes_an_empty_block() {
    for last in [
        "a = 1",
        "for a in b {}",
        "while a {}",
        "if a {}",
        "if a {} else { g(); }",
        "{ a = 1 }",
        "{}",
    ] {
        check(last, Some("{}"));
    }
    for last in [
        "if a { 1 } else { 2 }",
        "{ return 1; }",
        "{ todo!(); }",
        "'a: { let b = 1; }",
    ] {
        check(last, Some("Default::default()"));
    }
}

#[test]
fn statements_know_their_lines_and_the_statement_around_them() {
    let text = "fn f() {
        a(); // Why.
        if b {
            c(); d();
            fn g() {
                e()
            }
            h()
        }
    }
    mod m { impl T { fn i() { j() } } }
    #[test] fn t() { k() }
    #[cfg(test)] impl T { fn t() { k() } }
    #[cfg(test)] mod tests { fn t() { k() } }";
    let found: Vec<_> = statements(text)
        .into_iter()
        .map(|it| (it.lines, it.fills_lines, it.parent))
        .collect();
    assert_eq!(
        found,
        [
            (2..=2, true, None),
            (3..=9, true, None),
            (4..=4, false, Some(1)),
            (4..=4, false, Some(1)),
            (6..=6, true, None),
            (8..=8, true, Some(1)),
            (11..=11, false, None),
        ]
    );
}
