#[test]
fn wide_signed_range_is_respected() {
    let rng = fastrand::Rng::with_seed(7);
    for _ in 0..100 {
        let number = rng.i8(-90..90);
        assert!((-90..90).contains(&number), "{} is outside", number);
    }
}
