#[cfg(surcharge)]
pub fn with_fees(cents: u32, abroad: bool) -> u32 {
    if abroad {
        return cents - 5; // FAULT
    }
    cents
}

#[test]
fn none_at_home() {
    assert_eq!(with_fees(7, false), 7);
}
