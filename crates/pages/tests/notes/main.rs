//! Holds the terminal and the pages to the same replies: neither may drop a note, and no page may say less.
//!
//! The replies are made from the API's descriptors, so a field or a call that is added is tested from then on.
// Clippy allows these in test functions, but not in their helpers.
#![allow(clippy::unwrap_used)]

mod marked;

use std::collections::BTreeSet;

use axum::{
    body::{Body, to_bytes},
    http::Request,
};
use nodewise_pages::Scope;
use nodewise_proto::v1::*;
use nodewise_terminal::{Render, Screen};
use prost::Name;
use tower::ServiceExt;

use crate::marked::{Flags, Marked, marks};

/// A reply's name, and what `-o wide` prints of it.
type Reply = (&'static str, fn(Flags) -> String);

const fn reply<R: Render + Name + Default>() -> Reply {
    (R::NAME, |flags| {
        let mut screen = Screen::new(None, false, true);
        Marked::typed::<R>(flags).render(&mut screen);
        screen.into_text()
    })
}

struct Page {
    address: &'static str,
    /// It shows every note of these, and all else that the terminal prints of them.
    shows: &'static [Reply],
    /// The fields that it leaves to a link or another page, with all below them. These cannot excuse a note.
    leaves: &'static [&'static str],
    /// The replies that it asks for only to fill in a form.
    consults: &'static [&'static str],
}

const fn page(address: &'static str, shows: &'static [Reply]) -> Page {
    Page { address, shows, leaves: &[], consults: &[] }
}

/// A node's own page has them.
const BLOCKERS: &str = "ExplainScaleDownResponse.nodes.blockers";
/// Each is in a link to its finding.
const FINDING_IDS: &str = "findings.id";
/// The page is about one node, and its heading has the name.
const NODE_NAMES: &str = ".node";

const PAGES: &[Page] = &[
    Page { leaves: &[BLOCKERS, FINDING_IDS], ..page("/", &[reply::<Summary>(), reply::<ExplainScaleDownResponse>()]) },
    Page { leaves: &[BLOCKERS], ..page("/nodes", &[reply::<ExplainScaleDownResponse>()]) },
    Page { consults: &["ExplainRulesResponse"], ..page("/findings", &[reply::<ListFindingsResponse>()]) },
    page("/rule", &[reply::<ExplainRulesResponse>()]),
    page("/fixes", &[reply::<RankFixesResponse>()]),
    page("/cost", &[reply::<RankOwnersResponse>()]),
    Page { consults: &["ExplainScaleDownResponse"], ..page("/drain?nodes=a", &[reply::<DrainRehearsal>()]) },
    page("/pending", &[reply::<ExplainPendingResponse>()]),
    Page { leaves: &[FINDING_IDS], ..page("/decisions", &[reply::<ListDecisionsResponse>()]) },
    page("/evictions", &[reply::<ListEvictionsResponse>()]),
    // Each of these two has what the other leaves.
    Page {
        leaves: &["ShutdownStatus.nodes"],
        ..page("/shutdowns", &[reply::<ShutdownStatus>(), reply::<ListShutdownsResponse>()])
    },
    Page { leaves: &["nodes.boot_id"], ..page("/shutdowns?list=nodes", &[reply::<ShutdownStatus>()]) },
    Page {
        leaves: &[NODE_NAMES],
        ..page(
            "/shutdown?name=a",
            &[reply::<ShutdownVerification>(), reply::<ShutdownPlan>(), reply::<ListShutdownsResponse>()],
        )
    },
    Page {
        // `NodeDetails` has the same emptyDirs.
        leaves: &[NODE_NAMES, "owners.nodes", FINDING_IDS, "GetStorageResponse.empty_dirs"],
        ..page(
            "/node?name=a",
            &[
                reply::<NodeDetails>(),
                reply::<GetStorageResponse>(),
                reply::<RankOwnersResponse>(),
                reply::<ListDecisionsResponse>(),
                reply::<ListShutdownsResponse>(),
            ],
        )
    },
];

const ONLY_IN_THE_TERMINAL: &[Reply] = &[reply::<ListZonesResponse>(), reply::<ListHistoryResponse>()];
/// These have no notes of their own.
const STREAMED: [&str; 2] = ["HistoryEntry", "SnapshotChunk"];
/// It is about files on the caller's machine, so it has no page, and the tests of `check` read what it prints.
const OF_FILES: &str = "CheckManifestsResponse";

/// The only notes that the terminal need not print.
const NOT_PRINTED: &[&str] = &[
    // They are about the plan as it stood then, and not about the verdict.
    "ShutdownVerification.record.plan",
    // A summary has one screen, so it counts these and names the command that lists them.
    "Summary.not_checked",
];

/// Whether a place is at or below a field whose own place ends in one of these ways.
fn is_within(place: &str, fields: &[&str]) -> bool {
    fields.iter().any(|field| format!("{place}.").contains(&format!("{field}.")))
}

fn notes_of(reply: &str) -> BTreeSet<String> {
    let notes = Marked::new(reply, Flags::ALL[0]).notes.into_iter();
    notes.filter(|place| !is_within(place, NOT_PRINTED)).collect()
}

fn all_replies() -> impl Iterator<Item = &'static Reply> {
    PAGES.iter().flat_map(|page| page.shows).chain(ONLY_IN_THE_TERMINAL)
}

/// The page's HTML, and the replies that it asked for.
async fn visit(address: &str, flags: Flags) -> (String, BTreeSet<String>) {
    let (queries, sent) = marked::serve(flags).await;
    let request = Request::get(address).header("host", "localhost").body(Body::empty()).unwrap();
    let response = nodewise_pages::router(queries, Scope::default(), Vec::new()).oneshot(request).await.unwrap();
    let (status, body) = (response.status(), to_bytes(response.into_body(), usize::MAX).await.unwrap());
    let html = String::from_utf8(body.into()).unwrap();
    assert!(status.is_success(), "{address}: {html}");
    (html, sent.lock().unwrap().clone())
}

/// What a reader sees, so not what only an attribute holds.
fn text_of(html: &str) -> String {
    let text: String = html.split('<').map(|tag| tag.split_once('>').map_or(tag, |(_, text)| text)).collect();
    [("&#34;", "\""), ("&#39;", "'"), ("&#60;", "<"), ("&#62;", ">"), ("&#38;", "&")]
        .iter()
        .fold(text, |text, (entity, character)| text.replace(entity, character))
}

/// The terminal's own words in what it labels as a note or a warning, so those that no field holds.
fn labelled_notes(printed: &str) -> impl Iterator<Item = String> {
    let notes = printed
        .lines()
        .filter_map(|line| ["Note:", "Warning:"].iter().find_map(|label| line.trim().strip_prefix(label)));
    let around_marks = notes.flat_map(|note| note.split(['«', '»']).step_by(2));
    around_marks.map(|words| words.trim_matches(|character: char| !character.is_alphanumeric()).replace('`', ""))
}

#[track_caller]
fn assert_none(faults: BTreeSet<String>) {
    assert!(faults.is_empty(), "\n{}\n", Vec::from_iter(faults).join("\n"));
}

#[test]
fn the_terminal_prints_every_note_of_every_reply() {
    let mut faults = BTreeSet::new();
    for (name, print) in all_replies() {
        let printed: BTreeSet<String> = Flags::ALL.into_iter().flat_map(|flags| marks(&print(flags))).collect();
        faults.extend(notes_of(name).difference(&printed).map(|place| format!("the terminal drops the note {place}")));
    }
    assert_none(faults);
}

#[tokio::test]
async fn every_page_shows_every_note_and_all_that_the_terminal_prints() {
    let mut faults = BTreeSet::new();
    for Page { address, shows, leaves, consults } in PAGES {
        for flags in Flags::ALL {
            let (html, asked) = visit(address, flags).await;
            let (text, expected) = (text_of(&html), shows.iter().map(|(name, _)| name).chain(*consults));
            let differing = &asked ^ &expected.map(|name| name.to_string()).collect();
            faults.extend(differing.iter().map(|name| format!("{address} and its entry in PAGES disagree on {name}")));
            let shown = marks(&text);
            for (name, print) in *shows {
                let (printed, notes) = (print(flags), notes_of(name));
                let is_needed = |place: &&String| notes.contains(*place) || !is_within(place, leaves);
                let dropped = &marks(&printed) - &shown;
                faults.extend(dropped.iter().filter(is_needed).map(|place| format!("{address} drops {place}")));
                let unsaid = labelled_notes(&printed).filter(|note| !text.contains(note));
                faults.extend(unsaid.map(|note| format!("{address} does not say: {note}")));
            }
        }
    }
    assert_none(faults);
}

#[test]
fn every_call_is_in_these_tests() {
    let known: Vec<&str> = all_replies().map(|(name, _)| *name).chain(STREAMED).chain([OF_FILES]).collect();
    let unknown = marked::calls().into_iter().filter(|(_, reply)| !known.contains(&reply.as_str()));
    assert_none(unknown.map(|(call, _)| format!("add {call} to PAGES, or to ONLY_IN_THE_TERMINAL")).collect());
}
