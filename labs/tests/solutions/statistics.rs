pub(crate) fn interval(failures: usize, samples: usize) -> (f64, f64) {
    let (k, n, z2) = (failures as f64, samples as f64, 1.96 * 1.96);
    let half_width = (z2 * (k * (n - k) / n + z2 / 4.0)).sqrt();
    (
        (k + z2 / 2.0 - half_width) / (n + z2),
        (k + z2 / 2.0 + half_width) / (n + z2),
    )
}

pub(crate) fn tests_needed(rate: f64, confidence: f64) -> usize {
    (1..)
        .find(|&tests| (1.0 - rate).powi(tests) <= 1.0 - confidence)
        .unwrap() as usize
}
