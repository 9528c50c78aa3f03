use crate::outcome::Outcome::{Fail, Pass};
use crate::outcome::Test;

fn without(units: &[usize], part: &[usize]) -> Vec<usize> {
    units
        .iter()
        .copied()
        .filter(|unit| !part.contains(unit))
        .collect()
}

fn cut(units: &[usize], parts: usize) -> Vec<Vec<usize>> {
    (0..parts)
        .map(|at| units[at * units.len() / parts..(at + 1) * units.len() / parts].to_vec())
        .collect()
}

pub(crate) fn is_one_minimal(units: &[usize], test: Test) -> bool {
    test(units) == Fail
        && units
            .iter()
            .all(|&unit| test(&without(units, &[unit])) != Fail)
}

pub(crate) fn ddmin(units: &[usize], test: Test) -> Vec<usize> {
    let (mut units, mut k) = (units.to_vec(), 2);
    while units.len() > 1 {
        let parts = cut(&units, k);
        if let Some(part) = parts.iter().find(|part| test(part) == Fail) {
            (units, k) = (part.clone(), 2);
        } else if let Some(part) = parts
            .iter()
            .find(|part| test(&without(&units, part)) == Fail)
        {
            (units, k) = (without(&units, part), 2.max(k - 1));
        } else if k < units.len() {
            k = units.len().min(2 * k);
        } else {
            break;
        }
    }
    units
}

pub(crate) fn isolate(units: &[usize], test: Test) -> (Vec<usize>, Vec<usize>) {
    let (mut passing, mut failing, mut k) = (Vec::new(), units.to_vec(), 2);
    'search: loop {
        let difference = without(&failing, &passing);
        if difference.len() <= 1 {
            break;
        }
        for part in cut(&difference, k) {
            let (grown, shrunk) = ([&passing[..], &part].concat(), without(&failing, &part));
            match (test(&grown), test(&shrunk)) {
                (Fail, _) => (failing, k) = (grown, 2),
                (_, Pass) => (passing, k) = (shrunk, 2),
                (Pass, _) => (passing, k) = (grown, 2.max(k - 1)),
                (_, Fail) => (failing, k) = (shrunk, 2.max(k - 1)),
                _ => continue,
            }
            continue 'search;
        }
        if k >= difference.len() {
            break;
        }
        k = difference.len().min(2 * k);
    }
    (passing, failing)
}
