//! The fuzz target for the framing of an agent's stream.

use std::convert::Infallible;

use axum::body::Body;
use futures::{executor::block_on, stream};
use nodewise_fuzz::{Format, fuzz, samples};
use nodewise_proto::{
    ingest::MAX_MESSAGE_BYTES,
    json::Json,
    v1::{AgentMessage, Heartbeat, Hello, agent_message},
};
use prost::{Message, Name};
use serde_json::Value;

use super::framing::Messages;

/// Each message that decodes, encoded again so that a NaN equals itself, and whether the stream was then refused.
type Outcome = (Vec<Vec<u8>>, bool);

fn framed(body: &[u8]) -> Vec<u8> {
    [&[0][..], &(body.len() as u32).to_be_bytes(), body].concat()
}

fn read_in_chunks(bytes: &[u8], chunk_size: usize) -> Outcome {
    let chunks: Vec<_> = bytes.chunks(chunk_size).map(|chunk| Ok::<_, Infallible>(chunk.to_vec())).collect();
    let (mut messages, mut found) = (Messages::new(Body::from_stream(stream::iter(chunks))), Vec::new());
    loop {
        match block_on(messages.next()).and_then(|encoded| encoded.map(|encoded| encoded.decode()).transpose()) {
            Ok(Some(body)) => found.push(AgentMessage { body }.encode_to_vec()),
            end => return (found, end.is_err()),
        }
    }
}

/// The same, from gRPC's definition and with all the bytes at hand.
fn read_whole(mut bytes: &[u8]) -> Outcome {
    let mut found = Vec::new();
    while let Some((&[flag, ref length @ ..], rest)) = bytes.split_first_chunk::<5>() {
        let length = u32::from_be_bytes(*length) as usize;
        if flag != 0 || length > MAX_MESSAGE_BYTES {
            return (found, true);
        }
        let Some((body, rest)) = rest.split_at_checked(length) else { break };
        let Ok(message) = AgentMessage::decode(body) else { return (found, true) };
        found.push(message.encode_to_vec());
        bytes = rest;
    }
    (found, false)
}

fn message_in<M: Name + Default>(document: &Value) -> M {
    serde_json::from_value::<Json<M>>(document["message"].clone()).unwrap().0
}

/// What real agents sent, from the recorded snapshot.
fn streams() -> Vec<Vec<u8>> {
    let snapshot = samples::read("tests/cases/fixtures/snapshot-v1.json.gz");
    let documents = serde_json::Deserializer::from_slice(&snapshot).into_iter::<Value>().flatten();
    let bodies = documents.filter_map(|document| match document["kind"].as_str()? {
        "Report" => Some(agent_message::Body::Report(message_in(&document))),
        "ShutdownRecord" => Some(agent_message::Body::ShutdownRecord(message_in(&document))),
        _ => None,
    });
    let frame = |body| framed(&AgentMessage::from(body).encode_to_vec());
    let hello = frame(agent_message::Body::Hello(Hello { node: "worker".into(), ..Hello::default() }));
    let heartbeat = frame(agent_message::Body::Heartbeat(Heartbeat::default()));
    let messages = bodies.map(frame);
    let streams = messages.flat_map(|message| [[&hello[..], &message, &heartbeat].concat(), message]);
    streams.chain([[hello.clone(), heartbeat.repeat(3)].concat()]).collect()
}

#[test]
fn fuzz_framing() {
    fuzz(150, |fuzzer| {
        fuzzer.run(Format::Binary, &["\0\0\0\0\0", "\0\0\x08\0\0", "\0\0\x08\0\x01"], &streams(), |input| {
            // With its length mended, a changed message gets as far as being decoded.
            let mended = framed(input.get(5..).unwrap_or_default());
            let is_accepted = [input, &mended].map(|bytes| {
                let expected = read_whole(bytes);
                for chunk_size in [1 + bytes.len() % 7, 16 << 10] {
                    assert_eq!(read_in_chunks(bytes, chunk_size), expected, "in chunks of {chunk_size}");
                }
                !expected.0.is_empty() && !expected.1
            });
            is_accepted.contains(&true)
        });
    });
}
