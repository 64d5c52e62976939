use std::time::Duration;

use anyhow::ensure;
use jiff::Timestamp;
use nodewise_model::parse_duration;
use nodewise_proto::{
    Severity, all_pages,
    status::Suggestion,
    time::{from_proto, to_proto},
    v1::{HistoryEntry, HistoryFilter, ListFindingsRequest, ListHistoryRequest, ListHistoryResponse, WatchRequest},
};
use nodewise_terminal::Format;
use tonic::{Code, Status};

use crate::{
    exit::Exit,
    session::Session,
    stderr::{describe, warn},
};

const RECONNECT_AFTER: Duration = Duration::from_secs(2);

const EXAMPLES: &str = "\
Examples:
  nodewise history --since 12h --severity warning
  nodewise history --node worker-3 --kind decision,shutdown
  nodewise history --tail 20 --follow";

#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Options {
    /// Only the finding whose id starts with this
    id: Option<String>,
    /// Only these kinds: opened, changed, cleared, decision, requests, shutdown, gap or store-replaced. Repeatable
    #[arg(long, value_delimiter = ',')]
    kind: Vec<String>,
    /// Only what concerns this node
    #[arg(long)]
    node: Option<String>,
    /// Only what concerns this zone
    #[arg(long)]
    zone: Option<String>,
    /// Only findings of these rules. Repeatable
    #[arg(long, value_delimiter = ',')]
    rule: Vec<String>,
    /// Only findings this bad or worse: critical, warning or info
    #[arg(long)]
    severity: Option<Severity>,
    /// Only the last while, such as 90m, or from a time on, such as 2026-06-01T22:00:00Z
    #[arg(long, value_name = "WHEN", value_parser = since)]
    since: Option<Timestamp>,
    /// Only the newest so many entries
    #[arg(long, value_name = "COUNT", value_parser = clap::value_parser!(u32).range(1..))]
    tail: Option<u32>,
    /// Keep running, and print each entry as it is written. --watch does the same
    #[arg(long)]
    follow: bool,
}

impl Options {
    pub async fn run(&self, session: &mut Session) -> anyhow::Result<Exit> {
        ensure!(session.selector().is_empty(), "history does not keep nodes' labels: use --node or --zone, not -l");
        let request = self.request(session);
        let reply = list(session, request.clone()).await?;
        // A namespace or a zone that is gone is known only by its entries.
        if reply.entries.is_empty() {
            let HistoryFilter { namespace, zone, rules, .. } = request.filter.clone().unwrap_or_default();
            let names = ListFindingsRequest { namespace, zone, rules, ..ListFindingsRequest::default() };
            session.queries().list_findings(names).await?;
            self.note_unknown_names(session).await?;
        }
        if self.follow || session.is_watching() {
            Follower { session, request, printed: None }.run(reply).await?;
        } else {
            session.print(&reply)?;
        }
        Ok(Exit::Answered)
    }

    /// A node that is gone, or a finding that cleared, before history began cannot be told from a typing mistake. So a
    /// name that nothing knows gets a note, and is not refused.
    async fn note_unknown_names(&self, session: &Session) -> Result<(), Status> {
        let (node, id) = (self.node.clone().unwrap_or_default(), self.id.clone().unwrap_or_default());
        if !node.is_empty() && !has_entry(session, HistoryFilter { node: node.clone(), ..Default::default() }).await? {
            let request = ListFindingsRequest { node: node.clone(), ..Default::default() };
            note_if_unknown(session, request, &format!("a node named {node:?}")).await;
        }
        if !id.is_empty() && !has_entry(session, HistoryFilter { finding_id: id.clone(), ..Default::default() }).await?
        {
            let request = ListFindingsRequest { id: id.clone(), ..Default::default() };
            note_if_unknown(session, request, &format!("a finding with the id {id:?}")).await;
        }
        Ok(())
    }

    fn request(&self, session: &Session) -> ListHistoryRequest {
        let filter = HistoryFilter {
            kinds: self.kind.clone(),
            node: self.node.clone().unwrap_or_default(),
            zone: self.zone.clone().unwrap_or_default(),
            namespace: session.namespace(),
            rules: self.rule.clone(),
            severity: self.severity.map(|severity| severity.to_string()).unwrap_or_default(),
            finding_id: self.id.clone().unwrap_or_default(),
        };
        let (since, tail) = (self.since.map(to_proto), self.tail.unwrap_or(0));
        ListHistoryRequest { filter: Some(filter), since, tail, page_token: String::new() }
    }
}

async fn has_entry(session: &Session, filter: HistoryFilter) -> Result<bool, Status> {
    let request = ListHistoryRequest { filter: Some(filter), tail: 1, ..Default::default() };
    Ok(!list(session, request).await?.entries.is_empty())
}

async fn note_if_unknown(session: &Session, request: ListFindingsRequest, what: &str) {
    if let Err(status) = session.queries().list_findings(request).await
        && status.code() == Code::NotFound
    {
        let nearest = Suggestion::of(&status).map(|known| format!("; did you mean {:?}?", known.nearest));
        warn(&format!("neither history nor the cluster has {what}{}", nearest.unwrap_or_default()));
    }
}

fn since(text: &str) -> Result<Timestamp, &'static str> {
    let ago = parse_duration(text).ok().and_then(|span| Timestamp::now().checked_sub(span.abs()).ok());
    ago.or_else(|| text.parse().ok()).ok_or("write a span such as 90m or 7d, or a time such as 2026-06-01T22:00:00Z")
}

async fn list(session: &Session, request: ListHistoryRequest) -> Result<ListHistoryResponse, Status> {
    let mut queries = session.queries();
    all_pages(
        async |page_token| queries.list_history(ListHistoryRequest { page_token, ..request.clone() }).await,
        |reply| &mut reply.next_page_token,
        |whole, page| {
            whole.entries.extend(page.entries);
            whole.last_sequence = page.last_sequence;
        },
    )
    .await
}

/// Prints entries one by one, and outlives a restart of the aggregator.
struct Follower<'a> {
    session: &'a mut Session,
    request: ListHistoryRequest,
    /// The last entry printed. The time is compared first, because a new store starts its sequence numbers again.
    printed: Option<(Option<Timestamp>, u64)>,
}

impl Follower<'_> {
    async fn run(mut self, first: ListHistoryResponse) -> anyhow::Result<()> {
        first.basis.iter().flat_map(|basis| &basis.caveats).for_each(|caveat| warn(caveat));
        let mut listed = Ok(first);
        loop {
            match self.follow(listed).await {
                Err(error) if error.is::<Status>() => self.session.warn_once(describe(&error)),
                result => result?,
            }
            tokio::time::sleep(RECONNECT_AFTER).await;
            listed = list(self.session, self.request.clone()).await;
        }
    }

    async fn follow(&mut self, listed: Result<ListHistoryResponse, Status>) -> anyhow::Result<()> {
        let listed = listed?;
        for entry in listed.entries {
            if self.printed < Some((from_proto(entry.time), entry.sequence)) {
                self.print(&entry)?;
            }
        }
        let request = WatchRequest { filter: self.request.filter.clone(), after_sequence: Some(listed.last_sequence) };
        let mut entries = self.session.queries().watch(request).await?.into_inner();
        while let Some(entry) = entries.message().await? {
            self.print(&entry)?;
        }
        Ok(())
    }

    fn print(&mut self, entry: &HistoryEntry) -> std::io::Result<()> {
        self.printed = Some((from_proto(entry.time), entry.sequence));
        (self.request.since, self.request.tail) = (entry.time, 0);
        let output = self.session.output;
        output.write(if output.format() == Format::Yaml { b"---\n" } else { b"" })?;
        output.print(entry)
    }
}
