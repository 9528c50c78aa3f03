//! Delta debugging over any list of units, and ways to cut inputs into units.
