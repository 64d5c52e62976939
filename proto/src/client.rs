use tonic::{
    Request, Response, Status,
    metadata::{AsciiMetadataValue, errors::InvalidMetadataValue},
    service::{Interceptor, interceptor::InterceptedService},
    transport::Channel,
};

use crate::v1::query_service_client::QueryServiceClient;

/// A client of whichever source answers: an aggregator, or an engine in this process.
pub type QueryClient = QueryServiceClient<InterceptedService<Channel, Bearer>>;

/// The token to send with every call. The default sends none.
#[derive(Clone, Debug, Default)]
pub struct Bearer(Option<AsciiMetadataValue>);

impl Bearer {
    pub fn new(token: &str) -> Result<Self, InvalidMetadataValue> {
        let mut header: AsciiMetadataValue = format!("Bearer {token}").parse()?;
        header.set_sensitive(true);
        Ok(Self(Some(header)))
    }
}

impl Interceptor for Bearer {
    fn call(&mut self, mut request: Request<()>) -> Result<Request<()>, Status> {
        if let Some(header) = &self.0 {
            request.metadata_mut().insert("authorization", header.clone());
        }
        Ok(request)
    }
}

pub fn query_client(channel: Channel, bearer: Bearer) -> QueryClient {
    // A reply about every node can pass gRPC's default 4 MiB.
    QueryServiceClient::with_interceptor(channel, bearer).max_decoding_message_size(256 << 20)
}

/// Follows a list to its end. `fetch` is given each page's token, `next_token` finds the next one in a reply, and
/// `append` adds a later page to the first.
pub async fn all_pages<R: Clone>(
    mut fetch: impl AsyncFnMut(String) -> Result<Response<R>, Status>,
    next_token: impl Fn(&mut R) -> &mut String,
    append: impl Fn(&mut R, R),
) -> Result<R, Status> {
    // Decoded lists have room for at least four entries, and a clone has none to spare.
    let mut whole = fetch(String::new()).await?.get_ref().clone();
    let mut token = std::mem::take(next_token(&mut whole));
    while !token.is_empty() {
        let mut page = fetch(token).await?.get_ref().clone();
        token = std::mem::take(next_token(&mut page));
        append(&mut whole, page);
    }
    Ok(whole)
}
