//! Puts the grader's questions to a student's statistics.

mod statistics;
mod wire;

fn main() {
    loop {
        let question = wire::hear();
        let [function, first, second] = question.split(' ').collect::<Vec<_>>().try_into().unwrap();
        if function == "interval" {
            let (low, high) = statistics::interval(first.parse().unwrap(), second.parse().unwrap());
            wire::say(&format!("{low} {high}"));
        } else {
            let tests = statistics::tests_needed(first.parse().unwrap(), second.parse().unwrap());
            wire::say(&tests.to_string());
        }
    }
}
