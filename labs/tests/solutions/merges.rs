// Covers render.rs, and kills every mutant of the mutation lab's pool that can be killed.

use mergelens_subject::{Options, Style, Whitespace, merge};

/// Texts are written with `;` for a line end, and markers as one sign.
fn check(texts: [&str; 3], options: Options, expected: &str) {
    let [base, ours, theirs] = texts.map(|text| text.replace(';', "\n").into_bytes());
    let merged = merge(&base, &ours, &theirs, &options).unwrap();
    assert_eq!(merged.conflicts, expected.matches('(').count());
    let markers = [
        ("(", "<<<<<<< ours"),
        ("!", "||||||| base"),
        ("/", "======="),
        (")", ">>>>>>> theirs"),
        (";", "\n"),
    ];
    let expected = markers
        .iter()
        .fold(expected.to_owned(), |text, (sign, marker)| {
            text.replace(sign, marker)
        });
    assert_eq!(String::from_utf8(merged.text).unwrap(), expected);
}

fn usual(texts: [&str; 3], expected: &str) {
    check(texts, Options::default(), expected);
}

#[test]
fn shared_lines_leave_a_conflict() {
    usual(["a;", "s;y;z;t;", "s;x;t;"], "s;(;y;z;/;x;);t;");
    usual(
        ["a;", "x;1;2;3;p;", "y;1;2;3;q;"],
        "(;x;1;2;3;p;/;y;1;2;3;q;);",
    );
    usual(
        ["a;", "x;1;2;3;4;p;", "y;1;2;3;4;q;"],
        "(;x;/;y;);1;2;3;4;(;p;/;q;);",
    );
}

#[test]
fn styles() {
    let style = |style| Options {
        style,
        ..Options::default()
    };
    check(["a;", "x;", "y;"], style(Style::Diff3), "(;x;!;a;/;y;);");
    check(
        ["a;", "s;x;t;", "s;y;t;"],
        style(Style::Zdiff3),
        "s;(;x;!;a;/;y;);t;",
    );
}

#[test]
fn line_ends() {
    usual(["a;", "w;x", "y;"], "(;w;x;/;y;);");
    usual(["a\r;", "x\r;", "y\r;"], "(\r;x\r;/\r;y\r;)\r;");
    usual(["a;", "x\r;", "y;"], "(;x\r;/;y;);");
}

#[test]
fn ignored_whitespace_is_kept() {
    let options = Options {
        whitespace: Whitespace::IgnoreAmount,
        ..Options::default()
    };
    check(
        ["a b;c d;", "a\tb;c d;", "a b;c  d;"],
        options.clone(),
        "a\tb;c  d;",
    );
    check(["a b;", "a\tb;", "x;"], options, "x;");
}

#[test]
fn markers_are_longer_than_lines_that_look_like_them() {
    usual(
        ["=======;a;", "=======;x;", "=======;y;"],
        "=======;<(;x;=/;y;>);",
    );
}

#[test]
fn moved_lines() {
    usual(
        ["a;b;c;d;e;f;", "b;c;a;d;e;f;", "a;b;c;d;e;F;"],
        "b;c;a;d;e;F;",
    );
}
