//! Runs one of a student's searches, and asks the grader for each outcome.

mod delta;
mod outcome;
mod wire;

use outcome::Outcome;

fn main() {
    let question = wire::hear();
    let (function, units) = question.split_once(' ').unwrap();
    let units = wire::unlist(units).unwrap();
    let test = &mut |units: &[usize]| {
        wire::say(&format!("test {}", wire::list(units)));
        match wire::hear().as_str() {
            "Pass" => Outcome::Pass,
            "Fail" => Outcome::Fail,
            _ => Outcome::Unresolved,
        }
    };
    wire::say(&match function {
        "is_one_minimal" => delta::is_one_minimal(&units, test).to_string(),
        "ddmin" => wire::list(&delta::ddmin(&units, test)),
        _ => {
            let (passing, failing) = delta::isolate(&units, test);
            format!("{}|{}", wire::list(&passing), wire::list(&failing))
        }
    });
}
