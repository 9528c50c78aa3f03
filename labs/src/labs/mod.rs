//! The labs. Each module draws one lab's variants, and grades them.

mod coverage;
mod delta;
mod localization;
mod mutation;
mod oracles;
mod random;
mod timing;

use crate::Lab;

pub(crate) static ALL: [Lab; 7] = [
    coverage::LAB,
    oracles::LAB,
    random::LAB,
    delta::LAB,
    localization::LAB,
    mutation::LAB,
    timing::LAB,
];

#[cfg(test)]
mod tests;
