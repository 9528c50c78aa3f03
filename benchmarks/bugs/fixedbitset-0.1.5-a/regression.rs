extern crate fixedbitset;

#[test]
fn ones_are_counted_in_a_set_of_whole_blocks() {
    let mut set = fixedbitset::FixedBitSet::with_capacity(64);
    set.insert(3);
    set.insert(60);
    assert_eq!(set.count_ones(..), 2);
}
