//! The crate through its public interface.

mod formats;
mod stored;
