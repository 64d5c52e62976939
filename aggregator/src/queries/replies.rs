//! Sends replies so that a slow reader holds only memory that is counted, and not for ever.
//!
//! HTTP/2 would take a whole reply and keep it until it is read, out of reach of any limit. So a task keeps the reply,
//! and hands on copies of small pieces.

use std::time::Duration;

use axum::{
    body::{Body, Bytes},
    response::Response,
};
use futures::{StreamExt, stream};
use http::HeaderMap;
use http_body::Frame;
use http_body_util::{BodyExt, StreamBody};
use nodewise_engine::{QueryClass, Turn};
use nodewise_tasks::resume_panic;
use tokio::{sync::mpsc, time::timeout};
use tonic::Status;

const PIECE_BYTES: usize = 32 << 10;
/// How long a reader may leave a piece untaken, unless `--query-timeout` is shorter.
const MAX_STALL: Duration = Duration::from_secs(30);
/// A whole reply may take this many times `--query-timeout`, since a snapshot may cross a slow link.
const TIMEOUTS_PER_REPLY: u32 = 5;

pub async fn deliver(mut response: Response) -> Response {
    let Some(turn) = response.extensions_mut().remove::<Turn>() else { return response };
    let is_stream = turn.class() == QueryClass::Snapshot;
    let (head, body) = response.into_parts();
    let (pieces, mut taken) = mpsc::channel(1);
    let sending = tokio::spawn(async move {
        let limit = turn.limits().timeout.saturating_mul(TIMEOUTS_PER_REPLY);
        tokio::select! {
            sent = timeout(limit, send(body, turn, is_stream, &pieces)) => sent.unwrap_or_else(|_| Err(too_slow())),
            () = pieces.closed() => Ok(()),
        }
    });
    // A reply that merely ended would pass for a whole one. A client reads a status only between two messages, so any
    // other reply is broken off.
    let failure = stream::once(sending).filter_map(move |sent| async move {
        let status = resume_panic(sent).await.err()?;
        let mut trailers = HeaderMap::new();
        let is_told = is_stream && status.add_header(&mut trailers).is_ok();
        Some(if is_told { Ok(Frame::trailers(trailers)) } else { Err(status) })
    });
    let frames = stream::poll_fn(move |context| taken.poll_recv(context)).map(Ok).chain(failure);
    Response::from_parts(head, Body::new(StreamBody::new(frames)))
}

async fn send(mut body: Body, turn: Turn, is_stream: bool, pieces: &mpsc::Sender<Frame<Bytes>>) -> Result<(), Status> {
    let stall = MAX_STALL.min(turn.limits().timeout);
    let hand_on = async |frame| pieces.send_timeout(frame, stall).await.map_err(|_| too_slow());
    let (mut turn, mut _room) = (Some(turn), None);
    while let Some(frame) = body.frame().await {
        match frame.map_err(|error| Status::from_error(error.into_inner()))?.into_data() {
            // Its messages are small, and it keeps its turn to the end.
            Ok(data) if is_stream => hand_on(Frame::data(data)).await?,
            Ok(data) => {
                if let Some(turn) = turn.take().filter(|_| data.len() > PIECE_BYTES) {
                    _room = turn.exchange_for_room(data.len()).await;
                }
                for piece in data.chunks(PIECE_BYTES) {
                    hand_on(Frame::data(Bytes::copy_from_slice(piece))).await?;
                }
            }
            Err(trailers) => hand_on(trailers).await?,
        }
    }
    Ok(())
}

fn too_slow() -> Status {
    Status::deadline_exceeded(
        "the aggregator gave up this reply, because it was read too slowly: write it to a file, not to a pager, or \
         raise the aggregator's --query-timeout",
    )
}

#[cfg(test)]
mod tests {
    use nodewise_engine::{Admission, QueryClass::Simulation, QueryLimits};
    use tokio::time::sleep;
    use tonic::Code;

    use super::*;

    const TIMEOUT: Duration = Duration::from_secs(120);

    fn admission() -> Admission {
        Admission::new(QueryLimits { concurrency: 1, wait: Duration::from_secs(1), timeout: TIMEOUT })
    }

    async fn reply(admission: &Admission, mebibytes: usize) -> Result<Body, Code> {
        let mut response = Response::new(Body::from(vec![0_u8; mebibytes << 20]));
        response.extensions_mut().insert(admission.admit(Simulation).await.map_err(|status| status.code())?);
        Ok(deliver(response).await.into_body())
    }

    async fn size_of(body: Body) -> Option<usize> {
        Some(body.collect().await.ok()?.to_bytes().len())
    }

    #[tokio::test(start_paused = true)]
    async fn unread_replies_stop_new_queries_until_their_readers_leave_or_are_given_up() {
        let admission = admission();
        let mut unread = Vec::new();
        for _ in 0..3 {
            unread.push(reply(&admission, 6).await.unwrap());
        }
        assert_eq!(reply(&admission, 6).await.err(), Some(Code::ResourceExhausted));
        drop(unread.remove(0));
        let waiting = reply(&admission, 20).await.unwrap();
        assert_eq!(size_of(waiting).await, Some(20 << 20), "it is sent once the others have been given up");
        for body in unread {
            assert_eq!(size_of(body).await, None);
        }
    }

    #[tokio::test(start_paused = true)]
    async fn a_reader_that_trickles_is_served_until_the_limit_of_a_whole_reply() {
        let mut body = reply(&admission(), 2).await.unwrap();
        let start = tokio::time::Instant::now();
        while body.frame().await.expect("an error before the end").is_ok() {
            sleep(MAX_STALL / 2).await;
        }
        let limit = TIMEOUT * TIMEOUTS_PER_REPLY;
        assert!((limit..=limit + MAX_STALL).contains(&start.elapsed()), "{:?}", start.elapsed());
    }
}
