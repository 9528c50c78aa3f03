//! The harness through its public interface.

mod process;
