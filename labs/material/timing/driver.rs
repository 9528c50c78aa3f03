//! Is the editor for the grader, with the fault that it names.

mod wire;

fn main() {
    let mut editor = mergelens_subject::collab::editor();
    loop {
        let question = wire::hear();
        let (fault, request) = question.split_once(' ').unwrap();
        mergelens_subject::fault::select(fault.parse().unwrap());
        wire::say(&editor(request));
    }
}
