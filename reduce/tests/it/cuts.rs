//! What each way of cutting can take out.

use mergelens_reduce::{By, Candidate, Options, Outcome, Selection, shrink};

use crate::support::{Recorder, fails_if, is_balanced, options, text_of};

/// Shrinks while the text is valid and has all the `needed` parts.
fn shrunk(name: &str, input: &str, by: By, needed: &[&str], is_valid: fn(&str) -> bool) -> String {
    let judge = Recorder::new(1, |text| match is_valid(text) {
        true => fails_if(needed.iter().all(|part| text.contains(part))),
        false => Outcome::Unresolved,
    });
    judge.shrink(input, &options(name, input, by))
}

#[test]
fn nested_braces_reach_the_needed_lines() {
    let input = "a {\nx\nb {\none\nc {\ny\nd {\ntwo\nz {\nw\n}\nthree\n}\n}\nv\n}\n}\n";
    for by in [By::Auto, By::Syntax, By::Lines] {
        assert_eq!(
            shrunk(
                "input",
                input,
                by,
                &["one\n", "two\n", "three\n"],
                is_balanced
            ),
            "one\ntwo\nthree\n"
        );
    }
}

#[test]
fn calls_are_unwrapped() {
    assert_eq!(
        shrunk(
            "input",
            "f(a, g(b, h(bad), c), d)",
            By::Syntax,
            &["bad"],
            is_balanced
        ),
        "bad"
    );
}

#[test]
fn indented_blocks_are_unwrapped() {
    let input = "def f():\n    a()\n    if x:\n        bad\n        b()\n    c()\nd()\n";
    assert_eq!(
        shrunk("a.py", input, By::Syntax, &["bad\n"], |text| !text
            .starts_with(' ')),
        "bad\n"
    );
}

#[test]
fn tags_go_in_pairs() {
    let input = "<a>\n  <b>\n    <c/>\n  </b>\n  <b>\n    bad\n  </b>\n</a>\n";
    let is_paired = |text: &str| {
        ["a>", "b>"]
            .iter()
            .all(|tag| text.matches(tag).count() % 2 == 0)
    };
    assert_eq!(
        shrunk("a.xml", input, By::Syntax, &["bad\n"], is_paired),
        "bad\n"
    );
}

#[test]
fn rust_shrinks_by_syntax() {
    let input = "\u{feff}//! Ünï.\nuse a::{b, c}; struct S { x: u8 } mod m { #[inline] fn f<T>(a: T, b: u8) -> u8 { \
                 let s = \"}\"; for i in 0..3 { if i > 1 { let y = 1 + g(2, bad).h(); } else { k(); } } 3 } }";
    let result = shrunk("a.rs", input, By::Syntax, &["bad", "fn f"], |text| {
        syn::parse_file(text).is_ok()
    });
    assert_eq!(
        result.replace([' ', '\u{feff}'], "").replace(';', ""),
        "fnf<>(){bad}"
    );
}

#[track_caller]
fn check_deep(name: &str, [before, open, close, after]: [&str; 4]) {
    let input = format!(
        "{before}{}7{}{after}",
        open.repeat(6000),
        close.repeat(6000)
    );
    assert_eq!(shrunk(name, &input, By::Auto, &["7"], |_| true), "7");
}

#[test]
fn deep_rust_overflows_no_stack() {
    check_deep("a.rs", ["const A: u8 = ", "(", ")", ";"]);
    check_deep("a.rs", ["const A: u8 = ", "-", "", ";"]);
}

#[test]
fn deep_json_overflows_no_stack() {
    check_deep("a.json", ["", "[", "]", ""]);
}

#[test]
fn json_shrinks_by_key_and_element() {
    let input =
        r#"{"a": [1, {"b": "x,]", "bad": 1e400}, 3], "c": {"d": null}, "keep": [true, false]}"#;
    let result = shrunk(
        "dump",
        input,
        By::Syntax,
        &["\"a\": [", "\"bad\"", "\"keep\": [", "false"],
        |_| true,
    );
    assert_eq!(result, r#"{"a": [{"bad": 1e400}], "keep": [false]}"#);
}

#[test]
fn json_lines_stay_one_value_to_a_line() {
    let input = "{\"a\": 1}\n{\"b\": [2, 7]}\n{\"c\": 3}\n[8, 4]\n";
    assert_eq!(
        shrunk("a.jsonl", input, By::Syntax, &["7", "8"], |_| true),
        "7\n8\n"
    );
}

#[test]
fn toml_shrinks_by_table_key_and_element() {
    let input = "top = 1\n[a]\nx = '''\n[no]\n'''\n[b]\ny = 2 # ]\nz = [\n 1,\n { p = 1, bad = 2 },\n]\n[[c]]\nw = 3\n";
    let result = shrunk("a.toml", input, By::Syntax, &["[b]", "bad"], |text| {
        assert!(text.parse::<toml::Table>().is_ok(), "{text}");
        true
    });
    assert_eq!(result, "[b]\nz = [\n { bad = 2 },\n]\n");
}

#[test]
fn invalid_data_keeps_its_flaw() {
    assert_eq!(
        shrunk("a.json", "{\"a\": [1,, 2]}", By::Auto, &[",,"], |_| true),
        ",,"
    );
}

#[test]
fn optional_files_go_whole() {
    let input = Candidate::new(["a\n", "b\nx\n", "c\n", "y\nd\n"].map(Vec::from));
    let judge = |candidate: &Candidate| {
        fails_if(
            ["x", "y"]
                .iter()
                .all(|part| text_of(candidate).contains(part)),
        )
    };
    let mut options = Options::default();
    options.optional = Selection::from_iter(1..4);
    let Ok(shrunk) = shrink(input, &options, &judge);
    let files: Vec<_> = shrunk
        .smallest
        .files()
        .map(|(index, content)| (index, content.to_vec()))
        .collect();
    assert_eq!(files, [(0, vec![]), (1, vec![b'x']), (3, vec![b'y'])]);
    assert!(!shrunk.fails_when_empty);
}

#[test]
fn a_failure_that_needs_no_input_is_noticed_even_in_data() {
    let Ok(shrunk) = shrink(
        Candidate::new(["[1]".into()]),
        &options("a.json", "[1]", By::Auto),
        &|_: &Candidate| Outcome::Fail,
    );
    assert!(shrunk.fails_when_empty);
}
