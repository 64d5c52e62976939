use nodewise_findings::grouping;
use nodewise_model::{LabelSelector, Node};
use nodewise_proto::{
    Severity,
    v1::{Finding, FindingCounts, ListFindingsRequest, ListFindingsResponse},
};
use nodewise_rules::{registry, scale_down::stops_all_scale_down};
use prost::Message;
use tonic::Status;

use super::{KeptWhatIf, what_if::Changed};
use crate::{
    View,
    lookup::{node_selector, not_found, with_nearest},
    not_checked::Scope,
    paging::Cursor,
};

/// A page ends before its findings pass this size, which keeps a reply under gRPC's default limit of 4 MiB.
const MAX_PAGE_BYTES: usize = 3 << 20;

pub fn list(view: &View, request: ListFindingsRequest, kept: &KeptWhatIf) -> Result<ListFindingsResponse, Status> {
    let changed: Option<View> = match kept.take(&request.what_if, &request.page_token) {
        Some(changed) => changed,
        None => Changed::of(&view.world, request.what_if.clone())?
            .map(|changed| View::unassessed(changed.world, view.provenance.clone())),
    };
    let reply = page(view, changed.as_ref(), &request)?;
    kept.keep(request.what_if, &reply.next_page_token, changed);
    Ok(reply)
}

fn page(view: &View, changed: Option<&View>, request: &ListFindingsRequest) -> Result<ListFindingsResponse, Status> {
    let cursor = Cursor::new("ListFindings", &request.page_token)?;
    require_id(&request.id, view.findings().chain(changed.into_iter().flat_map(View::findings)))?;
    let view = changed.unwrap_or(view);
    let filter = Filter::new(view, request)?;
    let matching: Vec<&Finding> = view.findings().filter(|finding| filter.matches(finding)).collect();
    let listed = matching.iter().filter(|finding| request.include_silenced || finding.silenced_reason.is_empty());
    let (page, mut next_page_token) = cursor.page(listed, |finding| grouping::sort_key(finding));
    let (mut findings, mut bytes) = (Vec::new(), 0);
    for finding in page.into_iter().map(|finding| served(finding, &request.node, request.uncapped)) {
        bytes += finding.encoded_len();
        if let Some(last) = findings.last().filter(|_| bytes > MAX_PAGE_BYTES) {
            next_page_token = cursor.token_after(&grouping::sort_key(last));
            break;
        }
        findings.push(finding);
    }
    let mut not_checked = view.not_checked_in(&filter.scope());
    not_checked.retain(|gap| filter.wants_rule(&gap.rule));
    Ok(ListFindingsResponse {
        findings,
        counts: Some(count(matching)),
        not_checked,
        basis: Some(view.basis()),
        next_page_token,
        what_if: changed.is_some(),
    })
}

/// A mistyped id cannot be told from that of a finding that has cleared, so neither gets an empty list.
fn require_id<'a>(id: &str, findings: impl Iterator<Item = &'a Finding>) -> Result<(), Status> {
    if id.is_empty() {
        return Ok(());
    }
    let ids: Vec<&str> = findings.map(|finding| finding.id.as_str()).collect();
    if ids.iter().any(|known| known.starts_with(id)) {
        return Ok(());
    }
    let message = format!("no open finding has the id {id:?}, so it is mistyped or the finding has cleared");
    Err(with_nearest(&message, id, ids.into_iter()).unwrap_or_else(|| Status::not_found(message)))
}

pub(super) fn count<'a>(findings: impl IntoIterator<Item = &'a Finding>) -> FindingCounts {
    let mut counts = FindingCounts::default();
    for finding in findings {
        *match Severity::of(&finding.severity) {
            _ if !finding.silenced_reason.is_empty() => &mut counts.silenced,
            Severity::Critical => &mut counts.critical,
            Severity::Warning => &mut counts.warning,
            Severity::Info => &mut counts.info,
        } += 1;
    }
    counts
}

/// A finding with its lists capped unless asked otherwise. The node that was asked about is always among those listed.
pub(super) fn served(finding: &Finding, asked_node: &str, uncapped: bool) -> Finding {
    if uncapped {
        return finding.clone();
    }
    let mut served = grouping::capped(finding);
    if let Some(last) = served.nodes.last_mut().filter(|last| last.as_str() < asked_node) {
        *last = asked_node.into();
    }
    served
}

fn concerns(finding: &Finding, node: &str) -> bool {
    finding.nodes.binary_search_by(|other| other.as_str().cmp(node)).is_ok()
}

pub(super) struct Filter<'a> {
    view: &'a View,
    request: &'a ListFindingsRequest,
    least: Severity,
    selector: LabelSelector,
}

impl<'a> Filter<'a> {
    /// A misspelt name would match nothing and read as "all clear", so it is refused.
    pub fn new(view: &'a View, request: &'a ListFindingsRequest) -> Result<Self, Status> {
        let ListFindingsRequest { node, zone, namespace, rules, severity, .. } = request;
        view.require_namespace(namespace)?;
        let has_finding = |test: &dyn Fn(&Finding) -> bool| view.findings().any(test);
        if !node.is_empty() && view.world.reports.named(node).is_none() && !has_finding(&|found| concerns(found, node))
        {
            view.node(node)?;
        }
        let zones = || view.world.cluster.nodes.iter().filter_map(Node::zone);
        if !zone.is_empty() && !zones().any(|known| known == zone) && !has_finding(&|found| found.zones.contains(zone))
        {
            return Err(not_found("zone", zone, zones()));
        }
        let is_unknown = |rule: &&String| registry::rule(rule).is_none() && !has_finding(&|found| found.rule == **rule);
        if let Some(rule) = rules.iter().find(is_unknown) {
            return Err(not_found("rule", rule, registry::rules().map(|rule| rule.id)));
        }
        let least = if severity.is_empty() { Ok(Severity::Info) } else { severity.parse() };
        let selector = node_selector(&view.world.cluster, &request.node_selector)?;
        Ok(Self { view, request, least: least.map_err(Status::invalid_argument)?, selector })
    }

    pub fn matches(&self, finding: &Finding) -> bool {
        let ListFindingsRequest { node, zone, namespace, id, .. } = self.request;
        let mut nodes = finding.nodes.iter().filter_map(|name| self.view.world.cluster.nodes.named(name));
        Severity::of(&finding.severity) <= self.least
            && self.wants_rule(&finding.rule)
            && finding.id.starts_with(id)
            && (node.is_empty() || concerns(finding, node) || stops_all_scale_down(finding))
            && (zone.is_empty() || finding.zones.contains(zone))
            && (namespace.is_empty() || finding.namespaces.contains(namespace))
            && (self.selector.is_empty() || nodes.any(|node| self.selector.matches(&node.metadata.labels)))
    }

    /// A gap on a node that the request leaves out does not limit its answer.
    pub fn scope(&self) -> Scope<'a> {
        let ListFindingsRequest { node, zone, namespace, uncapped, .. } = self.request;
        let is_selected = |node: &&Node| {
            (zone.is_empty() || node.zone() == Some(zone)) && self.selector.matches(&node.metadata.labels)
        };
        let nodes = match node.as_str() {
            "" if zone.is_empty() && self.selector.is_empty() => None,
            "" => Some(self.view.world.cluster.nodes.iter().filter(is_selected).map(Node::name).collect()),
            node => Some([node].into()),
        };
        Scope { nodes, namespace, uncapped: *uncapped }
    }

    fn wants_rule(&self, rule: &str) -> bool {
        self.request.rules.is_empty() || self.request.rules.iter().any(|wanted| wanted == rule)
    }
}
