/// ```
/// assert_eq!(docs::even(4), 4);
/// ```
/// ```
/// assert_eq!(docs::even(5), 4);
/// ```
/// ```should_panic
/// docs::even(0);
/// ```
/// ```should_panic
/// fn main() { docs::even(100); }
/// ```
/// ```no_run
/// loop { docs::even(3); }
/// ```
/// ```compile_fail
/// docs::even("two");
/// ```
/// ```ignore
/// not Rust
/// ```
pub fn even(n: u32) -> u32 {
    assert!(n > 0 && n < 100);
    if n % 2 == 1 {
        return n + 1; // FAULT
    }
    n
}
