pub fn size(path: &str, framed: bool) -> usize {
    let bytes = std::fs::read(path).unwrap().len();
    // A frame takes one more byte.
    if framed {
        return bytes - 1; // FAULT
    }
    bytes
}
