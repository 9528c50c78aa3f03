pub fn total(cents: u32, abroad: bool) -> u32 {
    rates::with_fees(cents, abroad) * 2
}

#[test]
fn at_home() {
    assert_eq!(total(10, false), 20);
}

#[test]
fn abroad() {
    assert_eq!(total(10, true), 30);
}
