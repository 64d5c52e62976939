use std::path::PathBuf;

use jiff::SignedDuration;
use nodewise_model::{Quantity, parse_go_duration};

const LEAST_SIZE: i64 = 1 << 20;

#[derive(Clone, Debug, clap::Args)]
#[group(id = "history")]
#[command(next_help_heading = "History")]
pub struct Options {
    /// The SQLite file that holds history
    #[arg(long, value_name = "FILE", default_value = "/var/lib/nodewise/history.db")]
    pub store: PathBuf,

    /// How long history is kept
    #[arg(long, value_name = "DURATION", default_value = "720h", value_parser = age)]
    pub retention_age: SignedDuration,

    /// How large the store may grow before its oldest entries go
    #[arg(long, value_name = "QUANTITY", default_value = "256Mi", value_parser = size)]
    pub retention_size: i64,
}

fn age(text: &str) -> Result<SignedDuration, String> {
    let age = parse_go_duration(text).map_err(|error| error.to_string())?;
    if age.is_positive() { Ok(age) } else { Err("it must be more than zero".into()) }
}

fn size(text: &str) -> Result<i64, String> {
    let bytes = text.parse::<Quantity>().map_err(|error| error.to_string())?.units();
    if bytes >= LEAST_SIZE { Ok(bytes) } else { Err("it must be at least 1Mi".into()) }
}
