//! The `ringside` command.

fn main() -> std::process::ExitCode {
    ringside_server::run()
}
