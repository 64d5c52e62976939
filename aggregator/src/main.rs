mod history;
mod metrics;
mod publish;

fn main() {}
