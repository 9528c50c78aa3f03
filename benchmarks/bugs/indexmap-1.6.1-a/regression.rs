#[test]
fn occupied_entry_has_the_stored_key() {
    let mut map = indexmap::IndexMap::new();
    map.insert(String::from("pear"), 1);
    let stored = map.keys().next().unwrap().as_ptr();
    assert!(map.entry(String::from("pear")).key().as_ptr() == stored);
}
