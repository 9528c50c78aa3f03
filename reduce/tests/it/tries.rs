//! How many tries the searches take, and which.

use mergelens_reduce::{By, Outcome, Selection, ddmin, minimize};

use crate::support::{Recorder, fails_if, options};

#[test]
fn adaptive_stays_within_its_targets() {
    let ten = [37, 141, 259, 333, 478, 512, 690, 745, 871, 964];
    let rows: [(usize, Vec<usize>, usize); 6] = [
        (1000, vec![500], 15),
        (1000, vec![100, 900], 30),
        (1000, (400..408).collect(), 30),
        (1000, ten.to_vec(), 105),
        (1000, (7..1000).step_by(20).collect(), 370),
        (10_000, ten.map(|line| line * 10).to_vec(), 140),
    ];
    for (lines, needed, target) in rows {
        let input: String = (0..lines).map(|n| format!("<{n}>\n")).collect();
        let needed: Vec<_> = needed.iter().map(|n| format!("<{n}>\n")).collect();
        let judge = Recorder::new(1, |text| {
            fails_if(needed.iter().all(|line| text.contains(line)))
        });
        assert_eq!(
            judge.shrink(&input, &options("input", &input, By::Lines)),
            needed.concat()
        );
        // The command also runs the input first and the result last.
        let tries = judge.runs.lock().unwrap().len() + 2;
        assert!(tries <= target, "{tries} tries for {needed:?}");
    }
}

/// The example of figure 5 in Zeller and Hildebrandt's paper, without the tries that repeat.
#[test]
fn ddmin_takes_the_textbook_steps() {
    let mut tries = Vec::new();
    let result = ddmin(b"12345678", |kept| {
        tries.push(String::from_utf8_lossy(kept).into_owned());
        fails_if(b"178".iter().all(|unit| kept.contains(unit)))
    });
    assert_eq!(result, b"178");
    assert_eq!(
        tries.join(" "),
        "1234 5678 12 34 56 78 345678 125678 1278 1 2 7 8 278 178 18 17"
    );
}

#[test]
fn units_that_only_build_together_go_together() {
    // Twelve pairs stand or fall together; the cause is one of them, or a unit of its own.
    let related: Vec<Selection> = (0..12).map(|n| Selection::from_iter([n, 24 - n])).collect();
    for cause in [vec![12], vec![3, 21]] {
        let judge =
            |kept: &Selection| match (0..12).all(|n| kept.contains(n) == kept.contains(24 - n)) {
                true => fails_if(kept.contains(cause[0])),
                false => Outcome::Unresolved,
            };
        let Ok(kept) = minimize(Selection::all(25), &related, Default::default(), &judge);
        assert_eq!(kept.iter().collect::<Vec<_>>(), cause);
    }
}

#[test]
fn a_few_entangled_units_are_tried_in_pairs_without_a_hint() {
    // Unit n stands or falls with the one half the list further on. The first is the cause.
    let judge = |count: usize| {
        move |kept: &Selection| match kept
            .iter()
            .all(|unit| kept.contains((unit + count / 2) % count))
        {
            true => fails_if(kept.contains(0)),
            false => Outcome::Unresolved,
        }
    };
    let unhelpful = [Selection::from_iter([0])];
    for (count, related, expected) in [(8, &unhelpful[..], 2), (10, &unhelpful, 10), (8, &[], 8)] {
        let Ok(kept) = minimize(
            Selection::all(count),
            related,
            Default::default(),
            &judge(count),
        );
        assert_eq!(kept.len(), expected);
    }
}
