//! Answers the kubelet's plugin registration.
//!
//! The kubelet sends the socket's path as the HTTP/2 authority, which hyper refuses, so the frames are written here.
//! Both calls get the same reply, since that to `NotifyRegistrationStatus` has no fields. No header need be read.

use std::io;

use prost::Message;
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::{UnixListener, UnixStream},
};

const DATA: u8 = 0;
const HEADERS: u8 = 1;
const SETTINGS: u8 = 4;
const PING: u8 = 6;
const END_STREAM: u8 = 1;
const ACK: u8 = 1;
const END_HEADERS: u8 = 4;

#[derive(Clone, PartialEq, Message)]
struct PluginInfo {
    #[prost(string, tag = "1")]
    r#type: String,
    #[prost(string, tag = "2")]
    name: String,
    #[prost(string, tag = "3")]
    endpoint: String,
    #[prost(string, repeated, tag = "4")]
    supported_versions: Vec<String>,
}

pub async fn serve(listener: UnixListener, name: String, endpoint: String) {
    let info = PluginInfo { r#type: "CSIPlugin".into(), name, endpoint, supported_versions: vec!["1.0.0".into()] };
    let message = [&[0][..], &(info.encoded_len() as u32).to_be_bytes(), &info.encode_to_vec()].concat();
    while let Ok((connection, _)) = listener.accept().await {
        tokio::spawn(answer(connection, message.clone()));
    }
}

async fn answer(mut connection: UnixStream, message: Vec<u8>) -> io::Result<()> {
    let mut preface = [0; 24];
    connection.read_exact(&mut preface).await?;
    connection.write_all(&frame(SETTINGS, 0, 0, &[])).await?;
    loop {
        let [length @ .., kind] = connection.read_u32().await?.to_be_bytes();
        let (flags, stream) = (connection.read_u8().await?, connection.read_u32().await?);
        let mut payload = vec![0; length.iter().fold(0, |sum, byte| sum << 8 | usize::from(*byte))];
        connection.read_exact(&mut payload).await?;
        let reply = match kind {
            SETTINGS if flags & ACK == 0 => frame(SETTINGS, ACK, 0, &[]),
            PING if flags & ACK == 0 => frame(PING, ACK, 0, &payload),
            DATA if flags & END_STREAM != 0 => [
                frame(HEADERS, END_HEADERS, stream, b"\x88\0\x0ccontent-type\x10application/grpc"),
                frame(DATA, 0, stream, &message),
                frame(HEADERS, END_HEADERS | END_STREAM, stream, b"\0\x0bgrpc-status\x010"),
            ]
            .concat(),
            _ => continue,
        };
        connection.write_all(&reply).await?;
    }
}

fn frame(kind: u8, flags: u8, stream: u32, payload: &[u8]) -> Vec<u8> {
    [&(payload.len() as u32).to_be_bytes()[1..], &[kind, flags], &stream.to_be_bytes(), payload].concat()
}
