//! Your statistics. The handout has the formulas; `cargo test` tries one example of each.

/// Wilson's 95% interval for a failure rate, as its low and its high end.
pub(crate) fn interval(failures: usize, samples: usize) -> (f64, f64) {
    let _ = (failures, samples);
    (0.0, 1.0)
}

/// The fewest random tests among which, with a probability of at least `confidence`, one fails.
/// Both arguments are above 0 and below 1.
pub(crate) fn tests_needed(rate: f64, confidence: f64) -> usize {
    let _ = (rate, confidence);
    0
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ten_failures_in_a_hundred() {
        let (low, high) = interval(10, 100);
        assert!((low - 0.0552).abs() < 0.0001, "{low}");
        assert!((high - 0.1744).abs() < 0.0001, "{high}");
    }

    #[test]
    fn a_fault_that_one_test_in_a_hundred_shows() {
        assert_eq!(tests_needed(0.01, 0.95), 299);
    }
}
