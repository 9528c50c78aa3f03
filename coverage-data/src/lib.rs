//! Test runs as data: elements, outcomes, spectra and their stored form.
