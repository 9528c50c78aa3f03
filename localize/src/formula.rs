//! The formulas that turn a spectrum's four counts into a suspicion score.

/// For one element: how many failing and passing tests ran it, of how many.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Counts {
    /// Failing tests that ran it.
    pub ef: u32,
    /// Passing tests that ran it.
    pub ep: u32,
    /// All failing tests.
    pub failing: u32,
    /// All passing tests.
    pub passing: u32,
}

/// A spectrum formula. Below, F and P are all failing and all passing tests, and nf is F - ef.
///
/// ```
/// use mergelens_localize::{Counts, Formula};
///
/// assert_eq!(Formula::Ochiai.score(Counts { ef: 1, ep: 3, failing: 1, passing: 9 }), 0.5);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Formula {
    /// ef / sqrt(F (ef + ep))
    Ochiai,
    /// (ef/F) / (ef/F + ep/P)
    Tarantula,
    /// ef² / (ep + nf), infinite when only and all the failing tests ran it
    Dstar2,
    /// ef - ep / (P + 1), which can be negative
    Op2,
    /// 1 - ep / (ef + ep)
    Barinel,
    /// ef / (F + ep)
    Jaccard,
    /// (ef/F + ef / (ef + ep)) / 2
    Kulczynski2,
}

impl Formula {
    /// The score. What no failing test ran scores 0, except under Op2.
    pub fn score(self, counts: Counts) -> f64 {
        let [ef, ep, failing, passing] =
            [counts.ef, counts.ep, counts.failing, counts.passing].map(f64::from);
        match self {
            Formula::Op2 => ef - ep / (passing + 1.0),
            _ if counts.ef == 0 => 0.0,
            Formula::Ochiai => ef / (failing * (ef + ep)).sqrt(),
            Formula::Tarantula => (ef / failing) / (ef / failing + ep / passing.max(1.0)),
            Formula::Dstar2 => ef * ef / (ep + failing - ef),
            Formula::Barinel => 1.0 - ep / (ef + ep),
            Formula::Jaccard => ef / (failing + ep),
            Formula::Kulczynski2 => (ef / failing + ef / (ef + ep)) / 2.0,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Formula::*;
    use super::*;

    fn check(counts: Counts, expected: [f64; 7]) {
        for (formula, expected) in [
            Ochiai,
            Tarantula,
            Dstar2,
            Op2,
            Barinel,
            Jaccard,
            Kulczynski2,
        ]
        .into_iter()
        .zip(expected)
        {
            let score = formula.score(counts);
            assert!(
                score == expected || (score - expected).abs() < 1e-12,
                "{formula:?} gave {score}"
            );
        }
    }

    #[test]
    fn an_ordinary_element() {
        check(
            Counts {
                ef: 3,
                ep: 6,
                failing: 4,
                passing: 24,
            },
            [0.5, 0.75, 9.0 / 7.0, 2.76, 1.0 / 3.0, 0.3, 13.0 / 24.0],
        );
    }

    #[test]
    fn most_failing_tests_missed_it() {
        check(
            Counts {
                ef: 1,
                ep: 3,
                failing: 4,
                passing: 4,
            },
            [0.25, 0.25, 1.0 / 6.0, 0.4, 0.25, 1.0 / 7.0, 0.25],
        );
    }

    #[test]
    fn no_test_ran_it() {
        check(
            Counts {
                ef: 0,
                ep: 0,
                failing: 1,
                passing: 3,
            },
            [0.0; 7],
        );
    }

    #[test]
    fn no_failing_test_ran_it() {
        check(
            Counts {
                ef: 0,
                ep: 2,
                failing: 1,
                passing: 3,
            },
            [0.0, 0.0, 0.0, -0.5, 0.0, 0.0, 0.0],
        );
    }

    #[test]
    fn no_test_passed() {
        check(
            Counts {
                ef: 2,
                ep: 0,
                failing: 2,
                passing: 0,
            },
            [1.0, 1.0, f64::INFINITY, 2.0, 1.0, 1.0, 1.0],
        );
    }
}
