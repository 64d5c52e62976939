//! The flags that limit queries.

use std::time::Duration;

use nodewise_engine::QueryLimits;

#[derive(Debug, clap::Args)]
#[group(id = "queries")]
#[command(next_help_heading = "Queries")]
pub struct Options {
    /// How many whole-cluster simulations run at once. Cheaper queries have a multiple of this
    #[arg(long, value_name = "COUNT", default_value_t = 2, value_parser = clap::value_parser!(u16).range(1..=32))]
    query_concurrency: u16,
    /// How long a query waits for its turn before it is refused
    #[arg(long, value_name = "DURATION", default_value = "10s", value_parser = parse_limit)]
    query_wait: Duration,
    /// How long a query may run before it is stopped
    #[arg(long, value_name = "DURATION", default_value = "2m", value_parser = parse_limit)]
    query_timeout: Duration,
}

impl Options {
    pub fn limits(&self) -> QueryLimits {
        QueryLimits { concurrency: self.query_concurrency, wait: self.query_wait, timeout: self.query_timeout }
    }
}

fn parse_limit(text: &str) -> Result<Duration, &'static str> {
    let limit = nodewise_model::parse_duration(text).ok().filter(|limit| limit.is_positive());
    limit.map(|limit| limit.unsigned_abs()).ok_or("expected a duration of more than zero, such as 30s")
}
