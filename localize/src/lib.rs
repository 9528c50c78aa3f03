//! Groups test failures, weighs evidence and ranks suspicious lines.
