//! The steps that the searches take, against traces that follow from their definitions.

use mergelens_reduce::{Algorithm, By, Format, Outcome, Source, isolate};

use crate::support::{Recorder, Told, fails_if, options};

/// A step whose answer was known has a star, and one that was not valid a question mark.
fn trace(steps: &[Told]) -> String {
    let mark = |source| match source {
        Source::Run => "",
        Source::Cache => "*",
        _ => "?",
    };
    let steps: Vec<_> = steps
        .iter()
        .map(|step| format!("{}{}", step.summary, mark(step.source)))
        .collect();
    steps.join(", ")
}

fn shrinking(
    algorithm: Algorithm,
    jobs: usize,
    input: &str,
    needed: &str,
) -> Recorder<impl Fn(&str) -> Outcome + Sync> {
    let judge = Recorder::new(jobs, move |text| {
        fails_if(needed.chars().all(|c| text.contains(c)))
    });
    let mut options = options("input", input, By::Chars);
    options.algorithm = algorithm;
    assert_eq!(judge.shrink(input, &options), needed);
    judge
}

#[track_caller]
fn check(algorithm: Algorithm, input: &str, needed: &str, expected: &str) {
    assert_eq!(
        trace(
            &shrinking(algorithm, 1, input, needed)
                .steps
                .into_inner()
                .unwrap()
        ),
        expected
    );
}

#[test]
fn adaptive_halves_bisects_probes_the_neighbour_and_confirms() {
    check(
        Algorithm::Adaptive,
        "abcdefghijklmnop",
        "fg",
        "drop 8 fail, drop 4 pass, bisect: drop 2 pass, bisect: drop 1 fail, drop 1 pass, \
         drop 1 fail, drop 4 fail, drop 1 pass, drop 1 pass",
    );
}

#[test]
fn ddmin_goes_on_with_one_part_fewer_after_a_complement() {
    check(
        Algorithm::Ddmin,
        "abcd",
        "ad",
        "part 1 of 2 pass, part 2 of 2 pass, complement 1 of 2 pass*, complement 2 of 2 pass*, \
         part 1 of 4 pass, part 2 of 4 pass, part 3 of 4 pass, part 4 of 4 pass, \
         complement 1 of 4 pass, complement 2 of 4 fail, \
         part 1 of 3 pass*, part 2 of 3 pass*, part 3 of 3 pass*, \
         complement 1 of 3 pass*, complement 2 of 3 fail, \
         part 1 of 2 pass*, part 2 of 2 pass*, complement 1 of 2 pass*, complement 2 of 2 pass*, \
         drop 1 pass*, drop 1 pass*",
    );
}

/// From nothing to `abcdefgh`, where `a` and `h` only work together.
fn isolating(jobs: usize, cause: char) -> Recorder<impl Fn(&str) -> Outcome + Sync> {
    let judge = Recorder::new(jobs, move |text| {
        match text.contains('a') == text.contains('h') {
            true => fails_if(text.contains(cause)),
            false => Outcome::Unresolved,
        }
    });
    let Ok(_) = isolate(
        Vec::new(),
        "abcdefgh".into(),
        Format::Plain,
        By::Chars,
        &judge,
    );
    judge
}

#[test]
fn isolation_splits_finer_while_tries_are_unresolved() {
    let start = "passing + part 1 of 2 unresolved, failing - part 1 of 2 unresolved, \
                 passing + part 2 of 2 unresolved*, failing - part 2 of 2 unresolved*, \
                 passing + part 1 of 4 unresolved, failing - part 1 of 4 unresolved";
    for (cause, rest) in [
        (
            'd',
            "passing + part 2 of 4 fail, passing + part 1 of 2 pass",
        ),
        (
            'e',
            "passing + part 2 of 4 pass, passing + part 1 of 3 unresolved*, \
             failing - part 1 of 3 unresolved*, passing + part 2 of 3 fail, \
             passing + part 1 of 2 fail",
        ),
    ] {
        assert_eq!(
            trace(&isolating(1, cause).steps.into_inner().unwrap()),
            format!("{start}, {rest}")
        );
    }
}

/// The numbers of parts that a search went through.
fn granularities<F>(judge: Recorder<F>) -> Vec<usize> {
    let steps = judge.steps.into_inner().unwrap();
    let parts = |step: &Told| {
        step.summary
            .split_once(" of ")?
            .1
            .split(' ')
            .next()?
            .parse()
            .ok()
    };
    let mut parts: Vec<_> = steps.iter().filter_map(parts).collect();
    parts.dedup();
    parts
}

#[test]
fn the_number_of_parts_doubles_and_starts_again_after_a_failing_part() {
    let input = "abcdefghijklmnop";
    let judge = Recorder::new(1, |text| match text {
        "" => Outcome::Pass,
        _ if text == input || text == "efgh" => Outcome::Fail,
        _ => Outcome::Unresolved,
    });
    let Ok(_) = isolate(Vec::new(), input.into(), Format::Plain, By::Chars, &judge);
    // The closer pair is then searched afresh.
    assert_eq!(granularities(judge), [2, 4, 2, 4, 2, 4]);

    let judge = Recorder::new(1, |text| fails_if(text == input || text == "efgh"));
    let mut options = options("input", input, By::Chars);
    options.algorithm = Algorithm::Ddmin;
    judge.shrink(input, &options);
    assert_eq!(granularities(judge), [2, 4, 2, 4]);
    assert_eq!(
        granularities(shrinking(Algorithm::Ddmin, 1, input, input)),
        [2, 4, 8, 16]
    );

    let judge = Recorder::new(1, |_| Outcome::Unresolved);
    let Ok(_) = isolate(Vec::new(), input.into(), Format::Plain, By::Chars, &judge);
    assert_eq!(granularities(judge), [2, 4, 8, 16]);
}

#[test]
fn ddmin_by_lines_deletes_no_pairs() {
    let input = "{\nx\n}\n";
    let judge = Recorder::new(1, |text| fails_if(text == input));
    let mut options = options("input", input, By::Lines);
    options.algorithm = Algorithm::Ddmin;
    judge.shrink(input, &options);
    assert!(
        judge
            .steps
            .into_inner()
            .unwrap()
            .iter()
            .all(|step| step.unit == "lines")
    );
}

/// The first candidate that each job but the first was given.
fn first_ahead<F>(judge: Recorder<F>) -> Vec<String> {
    let runs = judge.runs.into_inner().unwrap();
    let first = |job| {
        runs.iter()
            .find(|run| run.1 == job)
            .map(|run| run.0.clone())
    };
    (1..).map_while(first).collect()
}

#[test]
fn spare_jobs_run_the_likeliest_next_tries() {
    // A part of ddmin seldom fails, so the tries after a pass come first.
    assert_eq!(
        first_ahead(shrinking(Algorithm::Ddmin, 5, "abcdefgh", "ah")),
        ["efgh", "ab", "cd", "ef"]
    );
    // A half is as likely to fail as to pass, so both next steps are run.
    let mut ahead = first_ahead(shrinking(Algorithm::Adaptive, 3, "abcdefgh", "ah"));
    ahead.sort();
    assert_eq!(ahead, ["ab", "abcdef"]);
    let mut ahead = first_ahead(isolating(3, 'd'));
    ahead.sort();
    assert_eq!(ahead, ["ab", "abcdef"]);
}

#[test]
fn where_every_unit_is_needed_no_spare_job_is_wasted() {
    let input: String = ('A'..='z').collect();
    let runs = |jobs| {
        shrinking(Algorithm::Adaptive, jobs, &input, &input)
            .runs
            .into_inner()
            .unwrap()
    };
    let (alone, parallel) = (runs(1), runs(4));
    let rounds = parallel.iter().filter(|(_, job)| *job == 0).count();
    // Only the opening bisection is a guess.
    assert!(rounds <= alone.len() / 4 + 5, "{rounds} of {}", alone.len());
}

/// `expected` names the passes that a text gets, if just `needed` of it must stay.
#[track_caller]
fn check_passes(name: &str, input: &str, needed: &str, by: By, expected: &str) {
    let judge = Recorder::new(1, |text| fails_if(text.contains(needed)));
    judge.shrink(input, &options(name, input, by));
    let mut units: Vec<_> = judge
        .steps
        .into_inner()
        .unwrap()
        .iter()
        .map(|step| step.unit)
        .collect();
    units.dedup();
    assert_eq!(units.join(", "), expected);
}

#[test]
fn passes_go_from_coarse_to_fine() {
    let text = "a {\n f(x)\n}\n";
    for (by, expected) in [
        (
            By::Auto,
            "blocks, shells, line pairs, lines, items, calls, brackets, groups, tokens, chars",
        ),
        (
            By::Syntax,
            "blocks, shells, line pairs, items, calls, brackets, groups",
        ),
        (By::Lines, "lines, line pairs"),
        (By::Tokens, "tokens"),
        (By::Bytes, "bytes"),
    ] {
        check_passes("a", text, text, by, expected);
    }
    check_passes(
        "a.json",
        "[1]",
        "[1]",
        By::Auto,
        "members, shells, lines, tokens, chars",
    );
    check_passes(
        "a.rs",
        "use a;",
        "use a;",
        By::Syntax,
        "nodes, blocks, items",
    );
}

#[test]
fn characters_wait_until_nothing_coarser_gains() {
    check_passes(
        "a",
        "ab cd",
        "ab",
        By::Auto,
        "blocks, lines, items, tokens, blocks, lines, items, tokens, chars",
    );
}

#[test]
fn invalid_data_is_tried_only_if_a_flat_cut_was_asked_for() {
    for (by, result) in [(By::Auto, "\"a\""), (By::Chars, "a")] {
        let judge = Recorder::new(1, |text| fails_if(text.contains('a')));
        assert_eq!(
            judge.shrink("[\"ab\"]", &options("a.json", "[\"ab\"]", by)),
            result
        );
        assert_eq!(
            trace(&judge.steps.into_inner().unwrap()).contains("unresolved?"),
            by == By::Auto
        );
    }
}
