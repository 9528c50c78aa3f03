//! The editor, with one seeded fault, for `localize scenario run --serve`.

fn main() {
    let Some(Ok(fault @ 0..=3)) = std::env::args().nth(1).map(|word| word.parse()) else {
        eprintln!("usage: localize scenario run FILE --serve -- cargo run -q -- FAULT");
        std::process::exit(1);
    };
    mergelens_subject::fault::select(fault);
    let mut editor = mergelens_subject::collab::editor();
    for request in std::io::stdin().lines().map_while(Result::ok) {
        println!("{}", editor(&request));
    }
}
