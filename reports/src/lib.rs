//! Renderings of Mergelens results for terminals and tools.
