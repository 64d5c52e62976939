//! gRPC's framing for the agents' streams: a flag, a length and the message.
//!
//! tonic keeps two buffers for each stream, each as large as the largest message so far and at least 8 KiB. That is
//! over 80 MiB for 5,000 streams that are nearly always quiet, so these hold nothing between messages.

use std::{convert::Infallible, mem};

use axum::{
    body::{Body, BodyDataStream, Bytes},
    response::{IntoResponse, Response},
};
use futures::{Stream, StreamExt};
use http::{HeaderMap, header::CONTENT_TYPE};
use http_body::Frame;
use http_body_util::StreamBody;
use nodewise_proto::{
    ingest::MAX_MESSAGE_BYTES,
    v1::{AgentMessage, AggregatorMessage, agent_message},
};
use prost::Message;
use tonic::{Status, metadata::GRPC_CONTENT_TYPE};

use crate::refusal::Refusal;

const UNCOMPRESSED: u8 = 0;
const HEADER_BYTES: usize = 5;
/// A header alone gets no more room than this, whatever length it claims.
const MAX_RESERVED_BYTES: usize = 64 << 10;

pub struct Messages {
    chunks: BodyDataStream,
    /// The start of the next message.
    partial: Vec<u8>,
    /// How much of `last_chunk` has been taken.
    taken: usize,
    /// A slice of h2's read buffer. While it is held, h2 replaces that buffer when it is full, and does not reuse it. So
    /// one that grew for the first report, which comes before the agent knows the window, goes back to its usual size.
    last_chunk: Bytes,
}

/// One message, with its header. It can be refused by its size before it costs a decoding.
pub struct Encoded(Vec<u8>);

impl Messages {
    pub fn new(body: Body) -> Self {
        Self { chunks: body.into_data_stream(), partial: Vec::new(), taken: 0, last_chunk: Bytes::new() }
    }

    /// `None` once the agent has gone. Nothing is lost if the future is dropped.
    pub async fn next(&mut self) -> Result<Option<Encoded>, Refusal> {
        loop {
            let wanted = self.length()?.unwrap_or(HEADER_BYTES) - self.partial.len();
            let unread = &self.last_chunk[self.taken..];
            let part = &unread[..wanted.min(unread.len())];
            if wanted == 0 {
                return Ok(Some(Encoded(mem::take(&mut self.partial))));
            } else if part.is_empty() {
                let Some(Ok(chunk)) = self.chunks.next().await else { return Ok(None) };
                (self.last_chunk, self.taken) = (chunk, 0);
            } else {
                self.partial.reserve(wanted.min(MAX_RESERVED_BYTES));
                self.partial.extend_from_slice(part);
                self.taken += part.len();
            }
        }
    }

    /// That of the next message with its header, once the header is there.
    fn length(&self) -> Result<Option<usize>, Refusal> {
        let Some(&[flag, ref length @ ..]) = self.partial.first_chunk::<HEADER_BYTES>() else { return Ok(None) };
        match (flag, u32::from_be_bytes(*length) as usize) {
            (UNCOMPRESSED, length @ ..=MAX_MESSAGE_BYTES) => Ok(Some(HEADER_BYTES + length)),
            (UNCOMPRESSED, _) => Err(Refusal::Oversized),
            _ => Err(Refusal::Malformed),
        }
    }
}

impl Encoded {
    pub fn size(&self) -> usize {
        self.0.len() - HEADER_BYTES
    }

    /// `None` for a kind of message that a later release added.
    pub fn decode(self) -> Result<Option<agent_message::Body>, Refusal> {
        AgentMessage::decode(&self.0[HEADER_BYTES..]).map(|message| message.body).map_err(|_| Refusal::Malformed)
    }
}

/// `replies` must end with one status, which is OK if all went well.
pub fn respond(replies: impl Stream<Item = Result<AggregatorMessage, Status>> + Send + 'static) -> Response {
    let frames = replies.map(|reply| Ok::<_, Infallible>(reply.map_or_else(trailers, data)));
    ([(CONTENT_TYPE, GRPC_CONTENT_TYPE)], Body::new(StreamBody::new(frames))).into_response()
}

fn data(message: impl Message) -> Frame<Bytes> {
    let body = message.encode_to_vec();
    Frame::data([&[UNCOMPRESSED][..], &(body.len() as u32).to_be_bytes(), &body].concat().into())
}

fn trailers(status: Status) -> Frame<Bytes> {
    let mut headers: HeaderMap = status.into_http::<()>().into_parts().0.headers;
    headers.remove(CONTENT_TYPE);
    Frame::trailers(headers)
}

#[cfg(test)]
mod tests {
    use futures::executor::block_on;
    use nodewise_proto::v1::Hello;

    use super::*;

    fn read_all(bytes: &[u8], chunk_size: usize) -> Result<Vec<Option<agent_message::Body>>, Refusal> {
        let chunks: Vec<_> = bytes.chunks(chunk_size).map(|chunk| Ok::<_, Infallible>(chunk.to_vec())).collect();
        let mut messages = Messages::new(Body::from_stream(futures::stream::iter(chunks)));
        let bodies = std::iter::from_fn(|| block_on(messages.next()).transpose()).map(|encoded| encoded?.decode());
        bodies.collect()
    }

    #[test]
    fn messages_are_the_same_however_they_are_cut() {
        let hello = |node: &str| Some(agent_message::Body::Hello(Hello { node: node.into(), ..Hello::default() }));
        let bodies = vec![hello("a"), None, hello(&"b".repeat(300))];
        let frames = bodies.iter().map(|body| data(AgentMessage { body: body.clone() }).into_data().unwrap());
        let bytes: Vec<u8> = frames.flatten().collect();
        for chunk_size in 1..=bytes.len() {
            assert_eq!(read_all(&bytes, chunk_size), Ok(bodies.clone()));
        }
        assert_eq!(read_all(&bytes[..bytes.len() - 1], 7), Ok(bodies[..2].to_vec()), "a cut message is not taken");
    }

    #[test]
    fn a_header_is_enough_to_refuse_a_message() {
        assert_eq!(read_all(&[0, 0xff, 0xff, 0xff, 0xff], 5), Err(Refusal::Oversized));
        assert_eq!(read_all(&[1, 0, 0, 0, 0], 5), Err(Refusal::Malformed));
        assert_eq!(read_all(&[0, 0, 0, 0, 1, 0xff], 5), Err(Refusal::Malformed));
    }
}
