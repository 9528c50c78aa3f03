//! The `cargo-mutate` program.

fn main() -> std::process::ExitCode {
    mergelens::mutate()
}
