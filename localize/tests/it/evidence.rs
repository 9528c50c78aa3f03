//! The score that each kind of evidence gives, against values worked out from its definition.

use mergelens_coverage_data::Run;
use mergelens_localize::{Confidence, Formula, Method};

use crate::support::{
    branch, evidence, gathered, line, mutant, ranked, ranks, rounded, source, stack, switch,
};

/// `expected` has the score of each line, in source order.
#[track_caller]
fn check(run: &Run, method: Method, expected: &[f64]) {
    let mut ranking = ranked(run, method).ranking;
    ranking.sort_by_key(|entry| entry.place.clone());
    let scores: Vec<_> = ranking
        .iter()
        .map(|entry| format!("{:.9}", entry.score))
        .collect();
    let expected: Vec<_> = expected.iter().map(|score| format!("{score:.9}")).collect();
    assert_eq!(scores, expected);
}

/// `expected` has one kind of the combined ranking's evidence for each line, in source order.
#[track_caller]
fn check_kind(run: &Run, kind: &str, expected: &[f64]) {
    assert_eq!(
        evidence(&ranked(run, Method::Combined), kind),
        rounded(expected)
    );
}

#[test]
fn each_kind_of_evidence_lifts_its_line_above_its_twin() {
    let additions: [fn(&mut Run); 7] = [
        |run| run.evidence.changed = Some(vec![line(2)]),
        |run| switch(run, 0, 2),
        |run| stack(run, &[2]),
        |run| mutant(run, 2, "F===", 3),
        |run| run.elements[0].frame = true,
        |run| source(run, "go(a, b);\ngo(a + 1);"),
        |run| source(run, "go(a);\ngo(a, b, c);"),
    ];
    assert_eq!(
        ranks(&ranked(&gathered("!a11 p11 q11 r11"), Method::Combined)),
        "1=1 1=2"
    );
    for (number, add) in additions.into_iter().enumerate() {
        let mut run = gathered("!a11 p11 q11 r11");
        add(&mut run);
        assert_eq!(
            ranks(&ranked(&run, Method::Combined)),
            "1=2 2=1",
            "{number}"
        );
    }
}

#[test]
fn a_mutant_counts_by_what_it_mends_and_by_what_it_leaves_alone() {
    for (effects, repair, metallaxis) in [
        ("=---", 0.0, 0.0),
        ("C===", 0.0, 1.0),
        ("A===", 0.5, 1.0),
        ("F===", 1.0, 1.0),
        ("FB==", 1.0, 0.5_f64.sqrt()),
        ("FBBB", 1.0, 0.5),
        ("F---", 1.0, 0.4_f64.sqrt()),
    ] {
        let mut run = gathered("!a11 p11 q11 r11");
        mutant(&mut run, 1, effects, 3);
        check_kind(&run, "repair", &[repair, 0.0]);
        check_kind(&run, "mutants", &[metallaxis, 0.0]);
        check_kind(&run, "no-mutant", &[0.0, 0.5]);
    }
}

#[test]
fn the_spectrum_counts_by_share_of_the_best_line_and_of_the_best_function() {
    // Ochiai: 1, 0.5, 0.5 and 0.
    let run = gathered("!a1110 p0111 q0110 r0110");
    check_kind(&run, "spectrum", &[1.0, 0.5, 0.5, 0.0]);
    check_kind(&run, "function-spectrum", &[1.0, 1.0, 0.5, 0.0]);
}

#[test]
fn a_condition_that_only_failures_send_one_way_lifts_its_line() {
    let mut run = gathered("!a1111 p1101 q1100 r1100");
    branch(&mut run, 3, 2, true);
    branch(&mut run, 4, 2, false);
    check_kind(&run, "spectrum", &[0.5, 1.0]);
}

#[test]
fn a_stack_counts_for_its_lines_and_for_their_functions() {
    let mut run = gathered("!a1111");
    stack(&mut run, &[3, 9, 9, 1]);
    check_kind(&run, "panic", &[0.25, 0.0, 1.0, 0.0]);
    check_kind(&run, "function-stack", &[0.25, 0.25, 1.0, 1.0]);
}

#[test]
fn the_more_conditions_would_do_the_less_each_counts() {
    let mut run = gathered("!a11111");
    (1..=4).for_each(|at| switch(&mut run, 0, at));
    check_kind(&run, "switching", &[0.5, 0.5, 0.5, 0.5, 0.0]);
}

#[test]
fn a_function_that_holds_rare_words_of_the_tests_name_is_suspected() {
    let mut run = gathered("!a1111");
    run.tests[0].name = "quotes::escapes_braces".to_owned();
    source(&mut run, "quote();\nescape();\nescape(brace);\nescaped();");
    let [common, rare] = [1.0 / 3_f64.sqrt(), 1.0];
    let [f, g] = [common, common + rare].map(|sum: f64| 1.0 - (-sum).exp());
    check_kind(&run, "words", &[f, f, g, g]);
}

#[test]
fn shrunk_inputs_are_a_spectrum_of_their_own() {
    // Both lines have ef 2 and ep 3, but the shrunk inputs that pass all run line 1.
    let run = gathered("!a11 !b~11 p~10 q~10 r~10 s01 t01 u01");
    check_kind(&run, "shrunk", &[0.5, 1.0]);
}

#[test]
fn the_suspicion_of_a_functions_lines_adds_up() {
    // The best line is one of two in `f`; `g` has nine that are nearly as good.
    let mut run = gathered("!a11111111111");
    source(&mut run, "a + b");
    let group = ranked(&run, Method::Combined);
    assert_eq!(group.ranking[0].name, "a.rs:1");
    assert_eq!(
        Vec::from_iter(group.functions.iter().map(|it| &it.name)),
        ["g", "f"]
    );
    let shares: f64 = group.functions.iter().filter_map(|it| it.share).sum();
    assert!((shares - 1.0).abs() < 1e-9, "{shares}");
    assert_eq!(group.confidence, Some(Confidence::LikelyFunction));
}

#[test]
fn a_lead_is_clear_only_if_it_holds_much_of_the_suspicion_alone() {
    let confidence = |run: &Run| ranked(run, Method::Combined).confidence;
    let mut run = gathered("!a1111 p1111");
    (run.elements[3].function) = Some("h".to_owned());
    run.elements[0].function = Some("e".to_owned());
    assert_eq!(confidence(&run), Some(Confidence::NoClearSuspect));
    mutant(&mut run, 2, "F=", 1);
    assert_eq!(confidence(&run), Some(Confidence::ClearLead));
    assert_eq!(
        confidence(&gathered("!a11")),
        Some(Confidence::LikelyFunction)
    );
    assert_eq!(ranked(&run, Method::Muse).confidence, None);
}

#[test]
fn metallaxis_scales_both_samples_to_the_whole() {
    // Half of the failures were tried, so half of the estimated broken tests count.
    let mut run = gathered("!a1111 !b1111 !c1111 !d1111 p1111 q1111 r1111 s1111");
    mutant(&mut run, 1, "CM--B===", 8);
    mutant(&mut run, 2, "A=--BB--", 6);
    mutant(&mut run, 3, "==------", 8);
    mutant(&mut run, 4, "FF------", 8);
    let ochiai = |changed: f64, broken: f64| changed / (2.0 * (changed + broken)).sqrt();
    check(
        &run,
        Method::Metallaxis,
        &[ochiai(2.0, 1.0), ochiai(1.0, 3.0), 0.0, ochiai(2.0, 2.0)],
    );
}

#[test]
fn muse_balances_fixed_against_broken() {
    // Three fixed and six broken in all, so a broken test costs a half.
    let mut run = gathered("!a1111 !b1111 p1111 q1111 r1111 s1111");
    mutant(&mut run, 1, "FF====", 4);
    mutant(&mut run, 1, "F=BB==", 4);
    mutant(&mut run, 2, "==BBBB", 4);
    mutant(&mut run, 4, "==----", 4);
    check(&run, Method::Muse, &[0.5, -1.0, 0.0, 0.0]);
}

#[test]
fn stack_history_and_switching_rank_by_themselves() {
    let mut run = gathered("!a111");
    stack(&mut run, &[3, 1]);
    switch(&mut run, 0, 1);
    run.evidence.changed = Some(vec![line(2)]);
    check(&run, Method::Stack, &[0.5, 0.0, 1.0]);
    check(&run, Method::History, &[0.0, 1.0, 0.0]);
    check(&run, Method::Switching, &[1.0, 0.0, 0.0]);
}

#[test]
fn evidence_about_another_group_does_not_count() {
    let mut run = gathered("!a:grave1 !b:mild1");
    mutant(&mut run, 1, "=F", 0);
    switch(&mut run, 1, 1);
    check(&run, Method::Metallaxis, &[0.0]);
    check(&run, Method::Switching, &[0.0]);
}

#[test]
fn without_trials_combined_is_ochiai() {
    let mut run = gathered("!a11 p01 q01 r01");
    run.evidence.gathered = false;
    check(&run, Method::Combined, &[1.0, 0.5]);
    assert!(Method::Combined.needs_trials());
    assert!(!Method::Spectrum(Formula::Ochiai).needs_trials());
}
