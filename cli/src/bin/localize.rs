//! The `localize` program.

fn main() -> std::process::ExitCode {
    mergelens::localize()
}
