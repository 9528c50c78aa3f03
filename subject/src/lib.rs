//! Three-way merge, diff and collaborative editing, with no dependencies.
