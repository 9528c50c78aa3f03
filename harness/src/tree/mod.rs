//! The folders that stand in for the user's: a plain copy, in which cargo and the tests run, and for
//! each kind of build an overlay, from which the compiler reads.

mod mirror;
pub(crate) mod overlay;
mod surroundings;

pub(crate) use mirror::Mirror;
pub(crate) use surroundings::Surroundings;
