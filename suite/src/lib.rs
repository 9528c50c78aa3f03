//! A generated black-box test suite for three-way merge.
