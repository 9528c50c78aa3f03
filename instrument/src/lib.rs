//! Rewrites Rust source with coverage probes and mutant switches.
