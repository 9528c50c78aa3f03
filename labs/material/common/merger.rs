//! Merges for the grader, with the fault that it names.

mod wire;

fn main() {
    std::panic::set_hook(Box::new(|_| {}));
    loop {
        let question = wire::hear();
        let (fault, files) = question.split_once(' ').unwrap();
        let [base, ours, theirs] = wire::unpack(files).unwrap();
        mergelens_subject::fault::select(fault.parse().unwrap());
        match std::panic::catch_unwind(|| mergelens_subject::merge_text(&base, &ours, &theirs)) {
            Ok(Ok(text)) => wire::say(&wire::pack(&["clean", &text])),
            Ok(Err(text)) => wire::say(&wire::pack(&["conflict", &text])),
            Err(_) => wire::say("panic"),
        }
    }
}
