pub fn grow(n: u32) -> u32 {
    if n < crate::LIMIT {
        return n * 3; // FAULT
    }
    n
}
