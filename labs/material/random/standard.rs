//! The standard generator: a short file, and light edits by both sides.

use super::Rng;

/// The lines in the base, unless you ask for another size.
pub(crate) const SIZE: usize = 6;

/// A base of `size` different lines, and two copies in which each line is edited with a chance of
/// `percent`.
pub(crate) fn generate(rng: &mut Rng, size: usize, percent: usize) -> [String; 3] {
    let base: Vec<String> = (0..size).map(|number| format!("line {number}\n")).collect();
    let mut edited = || {
        let mut text = String::new();
        for line in &base {
            let new = rng.pick(&["red\n", "green\n", "blue\n"]);
            match rng.chance(percent).then(|| rng.below(3)) {
                None => text += line,
                Some(0) => text += new,
                Some(1) => text.extend([line, new]),
                Some(_) => {}
            }
        }
        text
    };
    [base.concat(), edited(), edited()]
}
