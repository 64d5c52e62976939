//! Pods that have not started: those without a node, and those that wait on one, as for a volume.

use askama::Template;
use nodewise_proto::{
    all_pages,
    v1::{ExplainPendingRequest, ExplainPendingResponse, NodeSet, PendingPod, PendingVolume, PodEvent, Subject},
};
use nodewise_wording::{Detail, Facts, Span, pending};

use crate::{
    failure::Failure,
    form::{Field, Form},
    page::{Page, render},
    paging::Paged,
    show,
    visit::Visit,
};

const CAUSES_IN_A_PAGE: usize = 20;
/// With more causes than this, each card's evidence starts folded.
const MAX_UNFOLDED: usize = 3;
/// The steps by which a claim becomes a mounted volume, as `PendingVolume.step` names them.
const VOLUME_STEPS: [&str; 6] = ["class", "provision", "bind", "attach", "stage", "mount"];

#[derive(Template)]
#[template(path = "pending.html")]
struct Pending<'a> {
    visit: &'a Visit,
    form: &'a Form,
    reply: &'a ExplainPendingResponse,
    paged: Paged<Waiting<'a>>,
    is_unfolded: bool,
}

/// The pods of one workload that wait for the same reasons. All but `names` is of the first.
#[derive(Default)]
struct Waiting<'a> {
    verdict: Span,
    namespace: &'a str,
    names: Vec<&'a str>,
    workload: Option<&'a Subject>,
    facts: Facts,
    volumes: &'a [PendingVolume],
    events: &'a [PodEvent],
    /// Absent for pods that have a node.
    unplaced: Option<&'a PendingPod>,
    node: &'a str,
    waits_for_volume: bool,
}

pub(crate) async fn page(visit: Visit) -> Page {
    let waits = [("", "anything"), ("node", "a node"), ("volume", "a volume")];
    let fields = [
        Field::text(&visit, "for", "Waiting for").labelled(waits),
        Field::namespace(&visit),
        Field::text(&visit, "name", "Pod"),
        Field::text(&visit, "selector", "Pods' labels"),
    ];
    let form = Form::new(&visit, "Pending pods", fields);
    form.keep(list(&visit, &form)).await
}

async fn list(visit: &Visit, form: &Form) -> Page {
    let is_wanted: fn(&Waiting) -> bool = match visit.get("for") {
        "" => |_| true,
        "node" => |waiting| waiting.unplaced.is_some(),
        "volume" => |waiting| waiting.waits_for_volume,
        other => return Err(Failure::bad_query(format!("`for` is {other:?}, and it must be node or volume"))),
    };
    let ((namespace, name), pod_selector) = (visit.namespaced("name"), visit.get("selector").into());
    let request = ExplainPendingRequest { namespace, name, pod_selector, ..ExplainPendingRequest::default() };
    let mut queries = visit.queries();
    let reply = all_pages(
        async move |page_token| queries.explain_pending(ExplainPendingRequest { page_token, ..request.clone() }).await,
        |reply| &mut reply.next_page_token,
        |whole, page| {
            whole.pods.extend(page.pods);
            whole.starting_pods.extend(page.starting_pods);
        },
    )
    .await?;
    let causes: Vec<Waiting> = causes(&reply).filter(is_wanted).collect();
    let is_unfolded = causes.len() <= MAX_UNFOLDED;
    render(Pending {
        visit,
        form,
        reply: &reply,
        paged: Paged::new(visit, causes, CAUSES_IN_A_PAGE, "cause")?,
        is_unfolded,
    })
}

fn causes(reply: &ExplainPendingResponse) -> impl Iterator<Item = Waiting<'_>> {
    let unplaced = pending::group_alike(&reply.pods).into_iter().map(|pods| Waiting {
        verdict: pending::verdict(pods[0]),
        namespace: &pods[0].namespace,
        names: pods.iter().map(|pod| pod.name.as_str()).collect(),
        workload: pods[0].workload.as_ref(),
        facts: pending::facts(pods[0]),
        volumes: &pods[0].volumes,
        events: &pods[0].events,
        unplaced: Some(pods[0]),
        waits_for_volume: pods[0].volumes.iter().any(is_stuck),
        ..Waiting::default()
    });
    let starting = pending::group_starting(&reply.starting_pods).into_iter().map(|pods| Waiting {
        verdict: pending::starting_verdict(pods[0]),
        namespace: &pods[0].namespace,
        names: pods.iter().map(|pod| pod.name.as_str()).collect(),
        workload: pods[0].workload.as_ref(),
        facts: pending::starting_facts(pods[0]),
        volumes: &pods[0].volumes,
        events: &pods[0].events,
        node: &pods[0].node,
        waits_for_volume: pods[0].waits_for_volume == Some(true),
        ..Waiting::default()
    });
    unplaced.chain(starting)
}

impl Waiting<'_> {
    /// A volume that is held up is the answer, so it is never folded away.
    fn volumes(&self, are_stuck: bool) -> Vec<&PendingVolume> {
        self.volumes.iter().filter(|volume| is_stuck(volume) == are_stuck).collect()
    }

    fn likewise(&self) -> String {
        nodewise_model::units::list(self.names.iter().skip(1), 50)
    }
}

fn is_stuck(volume: &PendingVolume) -> bool {
    !volume.step.is_empty()
}

/// Each step with its CSS class. Empty if the volume has no claim, or is not held up at one of them.
fn steps(volume: &PendingVolume) -> Vec<(&'static str, &'static str)> {
    let stuck = VOLUME_STEPS.iter().position(|step| *step == volume.step);
    let Some(stuck) = stuck.filter(|_| !volume.claim.is_empty()) else { return Vec::new() };
    let classes = std::iter::repeat_n("good", stuck).chain(["bad"]).chain(std::iter::repeat("quiet"));
    VOLUME_STEPS.into_iter().zip(classes).collect()
}

fn node_set(set: &NodeSet) -> String {
    pending::node_set(set, Detail::Full)
}

/// How many node sets, and how many new nodes, the reply's caps leave out.
fn left_out(pod: &PendingPod) -> (usize, usize) {
    let more = |total: u32, listed: usize| (total as usize).saturating_sub(listed);
    (more(pod.node_set_count, pod.node_sets.len()), more(pod.new_node_count, pod.new_nodes.len()))
}
