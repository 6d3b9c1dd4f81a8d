fn main() -> std::process::ExitCode {
    rocpack::cli::main()
}
