use super::*;

const CODE: &str = r#"
use std::cmp::max;
const BASE: u32 = 4;
const LIMIT: u32 = twice(BASE);
const fn twice(n: u32) -> u32 { n * 2 }
const fn unused_by_constants() {}
pub struct Point { x: u8 }
impl Point { pub fn origin() -> Self { Point { x: 0 } } }
macro_rules! square { ($n:expr) => { $n * $n }; }
/// Says whether.
/// ```
/// assert!(sample::is_small(1));
/// ```
pub fn is_small(n: u32) -> bool { /*small*/ n < LIMIT }
pub fn label() -> String { /*label*/ format!("{BASE}") }
pub fn area(n: u32) -> u32 { /*area*/ square!(n) }
fn start() -> Point { Point::origin() }
pub fn width() -> usize { /*width*/ size_of_val(&start().x) }
pub fn larger(n: u32) -> u32 { /*larger*/ max(n, leaf()) }
fn leaf() -> u32 { /*leaf*/ 1 }
#[cfg(test)]
mod tests {
    use super::*;
    fn check(n: u32) { assert!(is_small(n)); }
    #[test] fn helped() { /*helped*/ check(1) }
    #[test] fn alone() { /*alone*/ assert_eq!(area(2), 4) }
}
"#;
const PLACES: [&str; 8] = [
    "small", "label", "area", "width", "larger", "leaf", "helped", "alone",
];

fn outline(text: &str) -> Outline {
    let source = Source::parse(text).unwrap();
    let file = FileOutline::new(&source, "a.rs", "", FileRole::Product);
    Outline::new([("a.rs".to_owned(), file)].into())
}

fn edited(old: &str, new: &str) -> Outline {
    assert!(CODE.contains(old), "{old}");
    outline(&CODE.replacen(old, new, 1))
}

/// The marked places that are affected, and `doc` for the doctest.
fn affected(impact: &Impact) -> String {
    if impact.reaches_everything() {
        return "everything".to_owned();
    }
    let before = outline(CODE);
    let item = |name: &str| before.item_at("a.rs", CODE.find(&format!("/*{name}*/")).unwrap());
    let doctest = before.items_of_test("a.rs - is_small (line 11)")[0];
    let places = PLACES.map(|name| (name, item(name).unwrap())).into_iter();
    let places = places
        .chain([("doc", doctest)])
        .filter(|(_, it)| impact.affects(*it));
    let all_tests = impact.reaches_all_tests().then_some("all tests");
    Vec::from_iter(places.map(|(name, _)| name).chain(all_tests)).join(" ")
}

#[test]
fn an_edit_reaches_what_mentions_it() {
    let every_place = PLACES.join(" ") + " doc";
    for (old, new, expected) in [
        ("Says whether.", "Tells.\n/// More.", ""),
        ("/*leaf*/ 1", "// Why.\n 1", ""),
        ("/*leaf*/ 1", "2", "leaf"),
        ("fn leaf() -> u32", "fn leaf() -> u8", "larger leaf"),
        ("BASE: u32 = 4", "BASE: u32 = 5", "small label"),
        ("n * 2", "n * 3", "small"),
        ("x: u8", "x: u16", "width"),
        ("$n * $n", "$n + $n", "area"),
        ("std::cmp::max", "std::cmp::min as max", "larger"),
        (
            "fn leaf",
            "impl Drop for Point { fn drop(&mut self) {} } fn leaf",
            "width",
        ),
        ("fn leaf", "fn unrelated() {} fn leaf", ""),
        ("fn leaf", "use other::Trait; fn leaf", &every_place),
        ("fn leaf", "make_items!(); fn leaf", "everything"),
        ("fn leaf", "#[ctor] fn early() {} fn leaf", "everything"),
        ("/*leaf*/ 1", "impl Drop for Point {} 1", "everything"),
        ("/*leaf*/ 1", "line!()", "everything"),
        ("is_small(1));\n///", "is_small(2));\n///", "doc"),
        ("assert!(is_small(n));", "", "helped"),
        (
            "#[test] fn alone",
            "#[test] fn leaf() {} #[test] fn alone",
            "",
        ),
        (
            "#[test] fn alone",
            "make_tests!(); #[test] fn alone",
            "all tests",
        ),
    ] {
        let impact = edited(old, new).impact_since(&outline(CODE).stored());
        assert_eq!(affected(&impact), expected, "{old} -> {new}");
    }
}

#[test]
fn a_test_that_an_unknown_macro_makes_may_have_any_name() {
    for (attribute, reaches_all) in [
        ("property", true),
        ("renaming_test", true),
        ("tokio::test", false),
    ] {
        let code =
            |body| format!("#[cfg(test)] mod tests {{ #[{attribute}] fn f() {{ {body} }} }}");
        let impact = outline(&code("")).impact_since(&outline(&code("check()")).stored());
        assert_eq!(impact.reaches_all_tests(), reaches_all, "{attribute}");
        assert!(!impact.reaches_everything(), "{attribute}");
    }
}

#[test]
fn only_lost_test_code_weakens_a_test() {
    for (old, new, expected) in [
        ("BASE: u32 = 4", "BASE: u32 = 5", ""),
        (
            "use super::*;",
            "use super::*; use a::B; #[test] fn more() {}",
            "",
        ),
        ("assert!(is_small(n));", "", "helped"),
        ("#[test] fn alone", "#[test] #[ignore] fn alone", "alone"),
        ("/// ```\n", "/// ```ignore\n", "doc"),
        ("#[cfg(test)]", "#[cfg(all(test, any()))]", "helped alone"),
    ] {
        let impact = outline(CODE).test_code_lost_in(&edited(old, new));
        assert_eq!(affected(&impact), expected, "{old} -> {new}");
    }
}

#[test]
fn a_const_fn_runs_at_compile_time_only_if_a_constant_may_call_it() {
    let name = "unused_by_constants";
    assert!(outline(CODE).may_run_at_compile_time("twice"));
    for (code, expected) in [
        ("assert_eq!(unused_by_constants(), ());", false),
        ("[0; unused_by_constants()];", true),
        ("let _: Size<{ unused_by_constants() }>;", true),
        ("const { unused_by_constants() };", true),
        ("unknown!(unused_by_constants());", true),
        (
            "use unused_by_constants as other; static A: () = other();",
            true,
        ),
        (
            "const fn via() { unused_by_constants() } enum E { A = via() }",
            true,
        ),
        ("const fn via() { unused_by_constants() } via();", false),
    ] {
        let outline = edited("/*leaf*/", code);
        assert_eq!(outline.may_run_at_compile_time(name), expected, "{code}");
    }
}

#[test]
fn included_code_may_use_any_declaration() {
    let code = "const A: u8 = 1; fn f() -> u8 { include!(\"f.in\") } fn g() -> u8 { 7 }";
    let after = |old, new| outline(&code.replace(old, new)).impact_since(&outline(code).stored());
    assert!(after("= 1", "= 2").reaches_everything());
    assert!(after("fn g", "#[cfg(test)] const B: u8 = 1; fn g").reaches_all_tests());
    assert!(!after("7", "8").reaches_everything());
}
