//! Prints the day of the year for each date in a file, or on standard input.

fn main() -> std::io::Result<()> {
    let text = match std::env::args().nth(1) {
        Some(path) => std::fs::read_to_string(path)?,
        None => std::io::read_to_string(std::io::stdin())?,
    };
    for line in text.lines() {
        let (year, month, day) = calendar::parse::date(line).unwrap();
        println!("{}", calendar::place_in_year(year, month, day).0);
    }
    Ok(())
}
