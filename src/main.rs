fn main() -> std::process::ExitCode {
    triplecheck::cli::main()
}
