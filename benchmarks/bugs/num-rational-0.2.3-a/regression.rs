extern crate num_rational;
extern crate num_traits;

use num_traits::CheckedDiv;

#[test]
fn zero_over_zero_is_none() {
    let zero = num_rational::Ratio::from_integer(0i32);
    assert_eq!(zero.checked_div(&zero), None);
}
