fn main() -> std::process::ExitCode {
    nodewise::main("nodewise")
}
