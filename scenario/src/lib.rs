//! Timed scenarios for collaborative editors: model, generator and ACDATE scripts.
