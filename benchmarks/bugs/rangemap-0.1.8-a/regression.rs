#[test]
fn overwritten_range_joins_its_left_neighbour() {
    let mut map = rangemap::RangeMap::new();
    map.insert(0..10, 'a');
    map.insert(10..20, 'b');
    map.insert(10..20, 'a');
    assert_eq!(map.iter().collect::<Vec<_>>(), [(&(0..20), &'a')]);
}
