//! Who a caller is, as the API server says. The aggregator verifies no signature itself.

mod agents;
mod cache;
mod review_error;
mod reviews;
mod token;
mod viewers;

pub use agents::Agents;
pub use reviews::Reviews;
pub use token::Token;
pub use viewers::Viewers;
