extern crate lru;

#[test]
fn cache_without_capacity_stays_empty() {
    let mut cache = lru::LruCache::new(0);
    assert_eq!(cache.put(1u32, 2u32), None);
    assert_eq!(cache.len(), 0);
}
