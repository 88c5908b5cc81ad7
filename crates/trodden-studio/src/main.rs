//! The `trodden` program.

fn main() -> std::process::ExitCode {
    trodden_studio::main()
}
