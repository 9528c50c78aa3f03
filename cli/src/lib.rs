//! Finds the faulty line when Rust tests fail, and the faults that the tests would miss.
