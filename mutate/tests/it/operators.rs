//! Which mutants the operators make, and what they call them.

use mergelens_instrument::Source;
use mergelens_mutate::{Mutant, Operators, find_mutants};

fn mutants(operators: &str, text: &str) -> Vec<Mutant> {
    find_mutants(
        &Source::parse(text).unwrap(),
        "lib.rs",
        "outer",
        &operators.parse().unwrap(),
    )
}

/// Compares names, without their places and without the `in f` at their end.
#[track_caller]
fn check(operators: &str, text: &str, expected: &[&str]) {
    let found = mutants(operators, text);
    let names: Vec<&str> = found
        .iter()
        .map(|mutant| {
            mutant
                .name
                .split_once(": ")
                .unwrap()
                .1
                .trim_end_matches(" in f")
        })
        .collect();
    assert_eq!(names, expected);
}

#[test]
fn names_are_those_of_cargo_mutants() {
    let text = "\u{feff}mod m { impl<'a> From<&'a [u8]> for é::W<'a> {\r\n fn f(é: u8) -> Result<bool, E> { é != 1 } } }";
    let found = mutants("basic", text);
    let title = "m::<impl From<&'a[u8]> for é::W<'a>>::f";
    let expected = [
        format!("lib.rs:2:35: replace {title} -> Result<bool, E> with Ok(true)"),
        format!("lib.rs:2:35: replace {title} -> Result<bool, E> with Ok(false)"),
        format!("lib.rs:2:37: replace != with == in {title}"),
    ];
    assert_eq!(
        found
            .iter()
            .map(|mutant| mutant.name.clone())
            .collect::<Vec<_>>(),
        expected
    );
    assert_eq!(found[2].function, "outer::m::W::f");
    assert_eq!(found[2].mutation.apply(text), text.replace("!=", "=="));

    check(
        "match-arm,match-guard,struct-field",
        "fn f() { match x { A(1) | B { y, .. } => P { a, ..p }, c if c\n    .d() => 1, _ => 2 } }",
        &[
            "delete match arm A(1) | B{y, ..}",
            "delete field a from struct P expression",
            "replace match guard c .d() with true",
            "replace match guard c .d() with false",
        ],
    );
}

#[test]
fn function_values_follow_the_return_type() {
    for (ty, expected) in [
        ("i8", &["0", "1", "-1"][..]),
        (
            "(u8, fmt::Result)",
            &["(0, Ok(Default::default()))", "(1, Ok(Default::default()))"],
        ),
        (
            "&[T]",
            &[
                "Vec::leak(Vec::new())",
                "Vec::leak(vec![Default::default()])",
            ],
        ),
        (
            "Option<Rc<[T; N]>>",
            &["None", "Some(Rc::new([Default::default(); N]))"],
        ),
        (
            "HashMap<K, NonZeroU8>",
            &[
                "HashMap::new()",
                "HashMap::from_iter([(Default::default(), 1.try_into().unwrap())])",
            ],
        ),
        (
            "impl Iterator<Item = ()>",
            &["::std::iter::empty()", "::std::iter::once(())"],
        ),
        ("impl Display", &[]),
    ] {
        let found = mutants("function-value", &format!("fn f() -> {ty} {{ g() }}"));
        assert_eq!(
            found
                .iter()
                .map(|mutant| &mutant.mutation.replacement)
                .collect::<Vec<_>>(),
            expected
        );
    }
    check(
        "function-value",
        "fn f() -> bool { true }",
        &["replace f -> bool with false"],
    );
}

#[test]
fn some_code_is_left_alone() {
    for text in [
        "#[cfg(all(test, unix))] mod tests { fn f() { a + b } }",
        "#[tokio::test] async fn f() { a + b }",
        "#[cfg_attr(test, mutants::skip)] impl T { fn f() { a + b } }",
        "unsafe fn f() { a + b }",
        "impl T { fn new() { a + b } } impl Default for T { fn default() { a + b } }",
        "// mutate: skip (only a hint)\n/// Docs.\nfn f() { a + b }",
        "/// Docs.\n// mutate: skip\n#[inline]\nfn f() { a + b }",
        "fn f() { // mutate: skip\n a + b }",
    ] {
        check("default", text, &[]);
    }
    let body = "fn f() {
        debug_assert!(!a); log::info!(\"{}\", !b); Vec::with_capacity(-c); panic!(\"{}\", !d);
        !e; // mutate: skip
        // mutate: skip
        if !g {
            !h;
        }
        \"// mutate: skip\"; -kept; vec![!kept];
    }";
    check("unary,macro-arguments", body, &["delete -", "delete !"]);
    check("unary", body, &["delete -"]);
    check(
        "unary,constructors",
        "impl T { fn new() { !a } }",
        &["delete ! in T::new"],
    );
}

#[test]
fn slips_hold_back_where_they_would_not_compile() {
    check(
        "integer",
        "const N: u8 = 3; fn f() { a / 1 + 0xff + [0; 2] }",
        &[
            "replace 1 with 2",
            "replace 0xff with 0xfe",
            "replace 0 with 1",
        ],
    );
    check(
        "range",
        "fn f() { let r = 0..n; for _ in 0..=n {} }",
        &["replace ..= with .."],
    );
    check(
        "jump",
        "fn f() -> u8 { loop { continue; for _ in a { break } } }",
        &["replace break with continue"],
    );
    check(
        "statement",
        "fn f() { let a; a = 1; drop(b); let mut v = Vec::new(); v.push(1); v[0].g(); return; }",
        &["delete statement v[0].g()"],
    );
    check(
        "name,arguments",
        "fn f(ours: A, theirs: A, base: B) { g(ours, base, 1); move || theirs; }",
        &["replace ours with theirs"],
    );
    check(
        "arguments",
        "fn f(a: u8, b: u8) { g(a, 0, b); max(a, b); }",
        &["swap arguments a and b"],
    );
    check(
        "name",
        "fn f<'a, 'b>(p: P<'a, 'b>) { let (old, new) = p; keep(old); new > 0; }",
        &["replace new with old"],
    );
}

#[test]
fn ids_outlast_changes_elsewhere() {
    let ids = |operators, text| -> Vec<String> {
        let of_f = mutants(operators, text)
            .into_iter()
            .filter(|mutant| mutant.function == "outer::f" && mutant.operator == "arithmetic");
        of_f.map(|mutant| mutant.id).collect()
    };
    let before = ids("basic", "fn f() { a + b + c }");
    assert_eq!(
        before
            .iter()
            .collect::<std::collections::HashSet<_>>()
            .len(),
        4
    );
    assert_eq!(
        ids("all", "fn g() { a + b }\n\nfn f() {\n a + b + c\n}"),
        before
    );
}

#[test]
fn error_values_and_skipped_calls_can_be_set() {
    let operators = "basic"
        .parse::<Operators>()
        .unwrap()
        .with_skipped_calls(vec!["trace".into()]);
    assert!(
        operators
            .clone()
            .with_error_values(vec!["a +".into()])
            .is_err()
    );
    let operators = operators
        .with_error_values(vec!["anyhow!(\"no\")".into()])
        .unwrap();
    let source =
        Source::parse("fn f() -> Option<Result<(), E>> { a.trace(!b); with_capacity(-c) }")
            .unwrap();
    let found = find_mutants(&source, "lib.rs", "", &operators).into_iter();
    let edits: Vec<String> = found.map(|mutant| mutant.mutation.replacement).collect();
    assert_eq!(
        edits,
        ["None", "Some(Ok(()))", "Some(Err(anyhow!(\"no\")))", ""]
    );
}

#[test]
fn sets_parse_and_print() {
    for (given, printed) in [
        ("basic, default", "default"),
        ("integer,basic", "basic,integer"),
        ("range,unary", "unary,range"),
    ] {
        assert_eq!(given.parse::<Operators>().unwrap().to_string(), printed);
    }
    let error = "basic,relatoinal"
        .parse::<Operators>()
        .unwrap_err()
        .to_string();
    assert!(
        error.contains("\"relatoinal\"") && error.contains("relational, logical"),
        "{error}"
    );
}
