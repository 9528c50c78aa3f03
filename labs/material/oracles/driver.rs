//! Puts the grader's questions to a student's oracle.

mod case;
mod oracle;
mod wire;

fn main() {
    loop {
        let [case, is_clean, text] = wire::unpack(&wire::hear()).unwrap();
        let result = if is_clean == "true" {
            Ok(text)
        } else {
            Err(text)
        };
        wire::say(&oracle::accepts(&case::parse(&case).unwrap(), &result).to_string());
    }
}
