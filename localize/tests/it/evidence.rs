//! The score that each kind of evidence gives, against values worked out from its definition.

use mergelens_coverage_data::{ElementId, Run, TestId, Trace};
use mergelens_localize::{Formula, Method};

use crate::support::{branch, gathered, line, mutant, ranked, stack, switch};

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

/// `points` are the sums of weight times evidence. The weights add up to 13.5.
#[track_caller]
fn check_combined(run: &Run, points: &[f64]) {
    let means: Vec<_> = points.iter().map(|points| points / 13.5).collect();
    check(run, Method::Combined, &means);
}

/// A lone line with an Ochiai score of 0.5. It is the best, and ties with itself, so its spectrum
/// gives 3 × (1 + 0.5) / 2 = 2.25 points. With no mutant it gets half its Ochiai score besides.
#[track_caller]
fn check_lone_line(add: impl Fn(&mut Run), points: f64) {
    let mut run = gathered("!a1 p1 q1 r1");
    add(&mut run);
    check_combined(&run, &[points]);
}

#[test]
fn each_kind_of_evidence_has_its_weight() {
    check_lone_line(|_| {}, 2.5);
    check_lone_line(|run| run.evidence.changed = Some(vec![line(1)]), 2.5 + 2.0);
    check_lone_line(|run| switch(run, 0, 1), 2.5 + 1.0);
    check_lone_line(|run| stack(run, &[1]), 2.5 + 1.0);
    check_lone_line(|run| stack(run, &[8, 9, 1, 1]), 2.5 + 1.0 / 3.0);
    check_lone_line(|run| run.elements[0].frame = true, 2.5 * 0.75);
}

#[test]
fn a_mutant_counts_by_how_near_it_comes_to_a_fix() {
    for (effects, repair, metallaxis) in [
        ("=---", 0.0, 0.0),
        ("C===", 0.0, 1.0),
        ("A===", 0.5, 1.0),
        ("F===", 1.0, 1.0),
        ("FB==", 0.375, 0.5_f64.sqrt()),
        ("FBBB", 0.125, 0.5),
        ("F---", 0.25, 0.4_f64.sqrt()),
    ] {
        check_lone_line(
            |run| mutant(run, 1, effects, 3),
            2.25 + 3.0 * repair + metallaxis,
        );
    }
    let mut run = gathered("!a1 !b1");
    mutant(&mut run, 1, "FA", 0);
    check_combined(&run, &[2.25 + 3.0 * 0.75 + 1.0]);
}

#[test]
fn the_spectrum_counts_by_share_of_the_best_and_by_lines_beaten() {
    // Ochiai: 1, 0.5 and 0.5.
    let [first, other] = [(1.0 + 5.0 / 6.0) / 2.0, (0.5 + 2.0 / 6.0) / 2.0];
    check_combined(
        &gathered("!a1110 p0111 q0110 r0110"),
        &[
            3.0 * first + 0.5,
            3.0 * other + 0.25,
            3.0 * other + 0.25,
            0.0,
        ],
    );
}

#[test]
fn a_condition_that_only_failures_send_one_way_lifts_its_line() {
    let mut run = gathered("!a1111 p1101 q1100 r1100");
    branch(&mut run, 3, 2, true);
    branch(&mut run, 4, 2, false);
    check_combined(&run, &[3.0 * 0.375 + 0.25, 3.0 * 0.875 + 0.25]);
}

#[test]
fn shrunk_inputs_are_a_spectrum_of_their_own() {
    // Both lines have ef 2 and ep 3, but the shrunk inputs that pass all run line 1.
    let run = gathered("!a11 !b~11 p~10 q~10 r~10 s01 t01 u01");
    let shared = 2.25 + 0.4_f64.sqrt() / 2.0;
    check_combined(&run, &[shared + 2.0 * 0.375, shared + 2.0 * 0.875]);
}

#[test]
fn lateness_is_the_mean_over_the_groups_traces() {
    let mut run = gathered("!a1111 !b1111 !c:mild1111");
    for (test, steps_ago) in (0..).zip([[30, 20, 10, 0], [0, 5, 5, 5], [0, 1, 2, 3]]) {
        let visits = (0..)
            .zip(steps_ago)
            .map(|(id, ago)| (ElementId(id), 1, ago));
        run.evidence.traces.push(Trace {
            test: TestId(test),
            visits: visits.collect(),
        });
    }
    let sums = [0.25 + 1.0, 0.5 + 0.75, 0.75 + 0.75, 1.0 + 0.75];
    check_combined(&run, &sums.map(|sum| 2.75 + 0.5 * sum / 2.0));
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
