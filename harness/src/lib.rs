//! Builds a cargo project with probes and runs its tests, or any command, under limits.
