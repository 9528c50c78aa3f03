//! Your generator. It is graded without the library, so it can use only `crate::random`,
//! `crate::standard` and `std`.

use crate::random::Rng;

/// One case: the base, our file and theirs. Take all randomness from `rng`.
pub(crate) fn generate(rng: &mut Rng) -> [String; 3] {
    crate::standard::generate(rng, crate::standard::SIZE, {{percent}})
}
