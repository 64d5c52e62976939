//! Bounds the memory of large requests, which are held while they arrive, wait for their turn and run.

use std::{sync::Arc, time::Duration};

use axum::{
    body::Body,
    extract::{Request, State},
    middleware::Next,
    response::Response,
};
use futures::StreamExt;
use nodewise_engine::Queries;
use tokio::{
    sync::{Semaphore, SemaphorePermit},
    time::timeout,
};
use tonic::Status;

/// Only manifests and what-ifs are larger, so no other request is ever refused here.
const UNCOUNTED_BYTES: usize = 64 << 10;
/// The largest message, with gRPC's prefix.
const MAX_BODY_BYTES: usize = Queries::MAX_REQUEST_BYTES + 5;

pub struct LargeRequests {
    bytes: Semaphore,
    timeout: Duration,
}

impl LargeRequests {
    /// Together they may be as large as one of them may be. Each must arrive within `timeout`.
    pub fn new(timeout: Duration) -> Arc<Self> {
        Arc::new(Self { bytes: Semaphore::new(MAX_BODY_BYTES), timeout })
    }

    /// Nothing waits for room, because unread data would hold up the connection's other streams.
    async fn read(&self, body: Body) -> Result<(Vec<u8>, SemaphorePermit<'_>), Status> {
        let take = |bytes: usize| {
            self.bytes.try_acquire_many(u32::try_from(bytes).unwrap_or(u32::MAX)).map_err(|_| {
                Status::resource_exhausted("the aggregator is busy with other large requests: try again in a moment")
            })
        };
        let (mut message, mut room, mut chunks) = (Vec::new(), take(0)?, body.into_data_stream());
        while let Some(chunk) = chunks.next().await {
            message.extend_from_slice(&chunk.map_err(|error| Status::from_error(error.into_inner()))?);
            if message.len() > MAX_BODY_BYTES {
                let limit = Queries::MAX_REQUEST_BYTES >> 20;
                return Err(Status::out_of_range(format!("the request is over {limit} MiB: send fewer objects")));
            }
            room.merge(take(message.len().saturating_sub(UNCOUNTED_BYTES) - room.num_permits())?);
        }
        Ok((message, room))
    }
}

pub async fn receive(State(large): State<Arc<LargeRequests>>, request: Request, next: Next) -> Response {
    let (head, body) = request.into_parts();
    let too_slow = |_| Status::deadline_exceeded(format!("the request did not arrive within {:?}", large.timeout));
    match timeout(large.timeout, large.read(body)).await.map_err(too_slow).flatten() {
        Ok((message, _room)) => next.run(Request::from_parts(head, message.into())).await,
        Err(status) => status.into_http(),
    }
}

#[cfg(test)]
mod tests {
    use tonic::Code;

    use super::*;

    #[tokio::test]
    async fn large_requests_share_their_room_and_small_ones_need_none() {
        let large = LargeRequests::new(Duration::MAX);
        let read = async |bytes| large.read(vec![0_u8; bytes].into()).await.map_err(|status| status.code());
        let largest = read(MAX_BODY_BYTES).await.unwrap();
        assert_eq!(read(1 << 20).await.err(), Some(Code::ResourceExhausted));
        assert!(read(UNCOUNTED_BYTES).await.is_ok());
        drop(largest);
        assert!(read(1 << 20).await.is_ok());
        assert_eq!(read(MAX_BODY_BYTES + 1).await.err(), Some(Code::OutOfRange));
    }
}
