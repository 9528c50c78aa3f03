//! The operators beyond the basic set: what each offers, and where it holds back.

use crate::operators::{check_edits, mutants};
use mergelens_instrument::Change;

/// Each row is a function's body and its edits.
#[track_caller]
fn check(operators: &str, rows: &[(&str, &str)]) {
    for (body, expected) in rows {
        check_edits(operators, &format!("fn f() {{ {body} }}"), expected);
    }
}

#[test]
fn conditions() {
    check(
        "condition,negation",
        &[
            ("if a {}", "a → true; a → false; a → !(a)"),
            ("while a {}", "a → false; a → !(a)"),
            ("if let A = a {} if cfg!(unix) {}", ""),
        ],
    );
    check(
        "operand",
        &[
            ("a && b && c", "a → true; b → true; c → true"),
            (
                "a && b || c",
                "a && b → false; a → true; b → true; c → false",
            ),
            ("if let A = a && cfg!(unix) && b {}", "b → true"),
            ("a & b", ""),
        ],
    );
}

#[test]
fn boundaries_and_assignments() {
    check(
        "boundary,assignment",
        &[(
            "a <= b; a >= b; a < b; a += b; a /= b",
            "<= → <; >= → >; += → =",
        )],
    );
}

#[test]
fn literals() {
    check(
        "integer,boolean,string,macro-arguments",
        &[
            ("2u8", "2u8 → 3u8; 2u8 → 1u8"),
            (
                "0b10; 0o7",
                "0b10 → 0b11; 0b10 → 0b1; 0o7 → 0o10; 0o7 → 0o6",
            ),
            ("a %= 1; a / 2", "1 → 2; 2 → 3; 2 → 1"),
            (
                "1; 127; 128",
                "1 → 2; 1 → 0; 127 → 126; 128 → 129; 128 → 127",
            ),
            ("1f32; 1.0; 'a'", ""),
            ("true; false", "true → false; false → true"),
            (r#""a"; """#, r#""a" → ""; "" → "xyzzy""#),
            (
                "[a, a, a, a, a, a, a, 0]; vec![a, a, a, a, a, a, a, 0]",
                "0 → 1; 0 → 1",
            ),
            (
                "[a, a, a, a, a, a, a, a, 0]; vec![a, a, a, a, a, a, a, a, 0]",
                "",
            ),
            (r#"a.reserve(1); a.g(0).expect("b")"#, "0 → 1"),
        ],
    );
    check("unary", &[("a.reserve(-b); a.expect(!b)", "- → ; ! → ")]);
}

#[test]
fn ranges() {
    check(
        "range",
        &[
            ("&a[b..c]; &a[b..]", ".. → ..="),
            ("(a..=b).sum()", "..= → .."),
            ("a.drain(..b); a.other(..=b)", ".. → ..="),
        ],
    );
}

#[test]
fn jumps() {
    check(
        "jump",
        &[
            (
                "loop { continue; if a { break } }",
                "continue → break; break → continue",
            ),
            ("loop { continue; break 1 }", ""),
            ("loop { while a { continue } }", "continue → break"),
            ("'a: { break 'a } 'b: loop { break 'b }", "break → continue"),
        ],
    );
}

#[test]
fn methods() {
    check(
        "method",
        &[
            (
                "a.first(); a.b().last(); a.take(1); a.take()",
                "first → last; last → first; take → skip",
            ),
            ("a.iter().last(); a.iter().min()", "min → max"),
            ("cmp::max(a, b); T::first()", "max → min"),
            ("min(a, b); a.max(b)", "max → min"),
            ("min(a, (max(b, c)))", "min → max; max → min"),
        ],
    );
    let changes = mutants("method", "fn f() { a.skip(1); a.any(b); }")
        .into_iter()
        .map(|mutant| mutant.mutation.change);
    assert!(changes.eq([Change::Retyped, Change::Expression]));
}

#[test]
fn statements_that_nothing_relies_on_are_deleted() {
    for (before, statement, after, goes) in [
        ("", "g()?;", "", true),
        ("", "g().await;", "", true),
        ("", "(a.g)();", "", true),
        ("", "a += 1;", "", true),
        ("", "a && g();", "", false),
        ("", "write!(a, \"\")?;", "", true),
        ("", "other!(a)?;", "", false),
        ("", "println!();", "", true),
        ("", "assert!(a);", "", false),
        ("", "print! {}", "", false),
        ("", "#[cfg(a)] g();", "", false),
        ("", "a.try_reserve(1);", "", false),
        ("", "a.shrink_to_fit();", "", false),
        ("", "fail();", "", false),
        ("", "fail();", "a", true),
        ("let mut a = 0;", "a = 1;", "", true),
        ("let (mut a, mut b) = (0, 0);", "(a, b) = g();", "", true),
        ("let mut a = 0; let b;", "(a, b) = g();", "", false),
        ("{ let a; }", "a = 1;", "", true),
        // Until it is filled, these have no type.
        ("let mut v = None;", "v = g();", "", false),
        ("let mut v = vec![];", "v.entry(1).or_default();", "", false),
        (
            "let mut v = Vec::with_capacity(1);",
            "v.push(1);",
            "",
            false,
        ),
        ("let mut v = Default::default();", "v.push(1);", "", false),
        ("let (mut v, a) = (Vec::new(), 0);", "v.push(1);", "", false),
        (
            "let (mut v, ..) = (Vec::new(), 0, 0);",
            "v.push(1);",
            "",
            true,
        ),
        ("let mut v: V = Vec::new();", "v.push(1);", "", true),
        ("let mut v = vec![1];", "v.push(1);", "", true),
        ("let mut v = other![];", "v.push(1);", "", true),
        ("let mut v = a;", "v.push(1);", "", true),
        ("let mut v = 1;", "v.push(1);", "", true),
        ("let mut v = V::new(1);", "v.push(1);", "", true),
        ("let mut v = V::other();", "v.push(1);", "", true),
        ("let mut v = String::new();", "v.push(1);", "", true),
        ("let mut v = Vec::<u8>::new();", "v.push(1);", "", true),
        // Then its next use decides.
        ("let mut v = Vec::new();", "v.push(1);", "v.push(2)", true),
        ("let mut v = Vec::new();", "v.push(1);", "g(v)", true),
        ("let mut v = Vec::new();", "v.push(1);", "g(&v)", false),
        ("let mut v = Vec::new();", "v.push(1);", "v.len()", false),
        (
            "let mut v = Vec::new();",
            "v.push(1);",
            "g(av.a, _v.a, va.a, v)",
            true,
        ),
    ] {
        let expected = if goes {
            format!("{statement} → ")
        } else {
            String::new()
        };
        check_edits(
            "statement",
            &format!("fn f() {{ {before} {statement} {after} }}"),
            &expected,
        );
    }
}

#[test]
fn a_variable_becomes_one_of_another_side_that_is_in_scope_and_alike() {
    check(
        "name",
        &[
            (
                "let (old_end, new_end, old_start) = p; old_end",
                "old_end → new_end; old_end → old_start",
            ),
            ("let (base, ours) = p; base", "base → ours"),
            (
                "let (old, new) = p; P { old, a: new }",
                "old → old: new; new → old",
            ),
            ("let old: A = a; let new: B = b; old", ""),
            ("let old: A = a; let new = b; old", "old → new"),
            ("let (mut old, new) = p; old; new", "new → old"),
            ("let old = a; let new; old", ""),
            (
                "let (mut old, mut new) = p; old = a; (old, a) = p; new.a = a",
                "new → old",
            ),
            ("let old = a; { let new = b; } old", ""),
            (
                "let old = a; match b { Some(new) => old, _ => old }",
                "old → new",
            ),
            (
                "let old = a; if let Some(new) = old && old { old } else { old }",
                "old → new; old → new",
            ),
            ("let old = a; for new in old { old } old", "old → new"),
            ("let old = a; |new| old", "old → new"),
            ("let (old, new) = p; || old + new", "old → new; new → old"),
            ("let (old, new) = p; async { old }", ""),
            ("let (old, new) = p; const A: u8 = old;", ""),
        ],
    );
}

#[test]
fn a_field_becomes_another_that_the_file_uses_or_declares() {
    check(
        "name",
        &[
            ("a.start; a.end", "start → end; end → start"),
            ("a.start; b.end; a.end(); a.ends", ""),
        ],
    );
    for (fields, expected) in [
        ("a: i8, start: u8, end: u8", "start → end"),
        ("start: u8, end: i8", ""),
        ("a: u8, start: u8", ""),
    ] {
        check_edits(
            "name",
            &format!("struct S {{ {fields} }} fn f() {{ a.start }}"),
            expected,
        );
    }
}

#[test]
fn among_several_lifetimes_only_a_value_that_is_not_kept_changes_sides() {
    for (body, expected) in [
        ("old; a.left; a.right; g(our, their)", ""),
        ("if old {}", "old → new"),
        ("old..a", "old → new"),
        ("a + { old }", ""),
        ("a + g(|| new.h(old))", ""),
    ] {
        for (outer, inner) in [("<'a, 'b>", ""), ("", "<'a, 'b>")] {
            let text =
                format!("impl{outer} T {{ fn f{inner}() {{ let (old, new) = p; {body} }} }}");
            check_edits("name,arguments", &text, expected);
        }
    }
    for (outer, inner) in [("<'a>", ""), ("", "<'a>")] {
        let text = format!("impl{outer} T {{ fn f{inner}() {{ let (old, new) = p; old }} }}");
        check_edits("name", &text, "old → new");
    }
}

#[test]
fn arguments_are_swapped_if_they_seem_to_have_one_type() {
    for (one, other, swapped) in [
        ("a", "b", true),
        ("a", "a", false),
        ("a", "c", false),
        ("i", "j", false),
        ("old", "new", true),
        ("x", "y", false),
        ("&a", "&b", true),
        ("&a", "&mut b", false),
        ("&a", "&c", false),
        ("a.x", "b.x", true),
        ("a.x", "c.x", false),
        ("a.x", "b.y", false),
        ("c.left", "c.right", true),
        ("a.m()", "b.m()", true),
        ("a.m()", "b.n()", false),
        ("a.m()", "c.m()", false),
        ("a.len()", "c.len()", true),
        ("a.m(|| 1)", "b.m(|| 1)", false),
        ("a.into()", "b.into()", false),
        ("x[0]", "x[1]", true),
        ("a[0]", "b[0]", true),
        ("a[0]", "c[0]", false),
        ("x[0]", "x[1..]", false),
        ("a + 1", "b", true),
        ("a", "b - 1", true),
        ("a == x", "b", false),
    ] {
        let expected = if swapped {
            format!("{one}, {other} → {other}, {one}")
        } else {
            String::new()
        };
        let text =
            format!("fn f(a: A, b: A, c: C, i: impl T, j: impl T) {{ x.g({one}, {other}) }}");
        check_edits("arguments", &text, &expected);
    }
    check(
        "arguments",
        &[("g(0, old, 1, new)", "old, 1, new → new, 1, old")],
    );
}

#[test]
fn what_only_feeds_a_capacity_a_log_or_an_errors_text_is_left_alone() {
    let count = |code: &str, operators: &str| {
        let source = mergelens_instrument::Source::parse(code).unwrap();
        mergelens_mutate::find_mutants(&source, "a.rs", "", &operators.parse().unwrap()).len()
    };
    for (code, is_left_alone) in [
        (
            "fn f() { let n = v.len() + 2; g(Vec::with_capacity(n)); }",
            true,
        ),
        (
            "fn f() { let n = a + 2; info!(\"{n}\"); v.reserve(n); }",
            true,
        ),
        (
            "fn f() { let n = a + 2; r.map_err(|_| format!(\"{}\", n))?; }",
            true,
        ),
        ("fn f() { g(Err(format!(\"line {}\", a + 2))); }", true),
        ("fn f() { if a > 2 { warn!(\"many\"); } }", true),
        ("impl Display for AnError { fn fmt() { g(a + 2); } }", true),
        ("fn f() { let n = a + 2; v.reserve(n); g(n); }", false),
        ("fn f() { let n = v.remove(2); info!(\"{n}\"); }", false),
        ("fn f() { let n = a + 2; g(Err(TooLong(n))); }", false),
        ("fn f() { g(format!(\"line {}\", a + 2)); }", false),
        ("fn f() { if a > 2 { warn!(\"many\"); return; } }", false),
    ] {
        assert_eq!(
            count(code, "integer,macro-arguments") == 0,
            is_left_alone,
            "{code}"
        );
        assert_eq!(count(code, "integer,macro-arguments,messages"), 2, "{code}");
    }
    assert_eq!(
        count("fn f() { let n = a + b; v.reserve(n); }", "arithmetic"),
        2
    );
}

#[test]
fn a_widened_set_also_tries_small_numbers_and_names_that_look_alike() {
    let text = "fn f(row_min: u8, row_max: u8, total: u8) -> u8 { row_min / 7 + 3 }";
    let source = mergelens_instrument::Source::parse(text).unwrap();
    let edits = |operators: &mergelens_mutate::Operators| {
        let mutants = mergelens_mutate::find_mutants(&source, "a.rs", "", operators);
        Vec::from_iter(mutants.into_iter().map(|it| it.mutation.replacement)).join(" ")
    };
    let operators = "integer,name".parse().unwrap();
    assert_eq!(edits(&operators), "8 6 4 2");
    assert_eq!(edits(&operators.widened()), "row_max 8 6 1 4 2 0 1");
}
