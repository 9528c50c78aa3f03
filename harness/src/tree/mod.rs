//! The folders that stand in for the user's: a plain copy, in which cargo and the tests run, and for
//! each kind of build an overlay, from which the compiler reads.

mod circumstances;
mod index;
mod mirror;
mod output;
pub(crate) mod overlay;
mod repository;
mod surroundings;
mod survey;

pub use circumstances::content_hash;
pub(crate) use mirror::Mirror;
pub(crate) use output::Products;
pub(crate) use surroundings::Surroundings;
pub(crate) use survey::fingerprint_in_place;
