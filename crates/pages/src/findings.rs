//! Findings, the fixes ranked by what they free, and a rule's page.

use askama::Template;
use nodewise_proto::{
    all_pages,
    older::HasFix,
    v1::{
        ExplainRulesRequest, Finding, ListFindingsRequest, ListFindingsResponse, RankFixesRequest, RankFixesResponse,
        RulePage,
    },
};
use nodewise_wording::{Detail, Note, cost};

use crate::{
    form::{Field, Form},
    limits::require_narrowed,
    page::{Page, render},
    paging::Paged,
    show,
    visit::Visit,
};

const FINDINGS_IN_A_PAGE: usize = 50;

#[derive(Template)]
#[template(path = "findings.html")]
struct Findings<'a> {
    visit: &'a Visit,
    form: &'a Form,
    reply: &'a ListFindingsResponse,
    findings: Paged<&'a Finding>,
}

pub(crate) async fn findings(visit: Visit) -> Page {
    let rules = visit.queries().explain_rules(ExplainRulesRequest::default()).await?.into_inner().rules;
    let fields = [
        Field::text(&visit, "severity", "At least").among("info", ["warning", "critical"]),
        Field::text(&visit, "rule", "Rule").among("any", rules.iter().map(|page| &page.rule)),
        Field::text(&visit, "node", "Node"),
        Field::text(&visit, "zone", "Zone"),
        Field::namespace(&visit),
        Field::text(&visit, "id", "Id"),
        Field::checkbox(&visit, "silenced", "Silenced too"),
    ];
    let form = Form::new(&visit, "Findings", fields);
    form.keep(list(&visit, &form)).await
}

async fn list(visit: &Visit, form: &Form) -> Page {
    let request = ListFindingsRequest {
        id: visit.get("id").into(),
        severity: visit.get("severity").into(),
        node: visit.get("node").into(),
        zone: visit.get("zone").into(),
        namespace: visit.namespace(),
        node_selector: visit.node_selector(),
        rules: visit.all("rule").into_iter().filter(|rule| !rule.is_empty()).map(String::from).collect(),
        // A link to one finding still leads to it once it is silenced.
        include_silenced: visit.flag("silenced")? || !visit.get("id").is_empty(),
        ..ListFindingsRequest::default()
    };
    let mut queries = visit.queries();
    let reply = all_pages(
        async move |page_token| queries.list_findings(ListFindingsRequest { page_token, ..request.clone() }).await,
        |reply| &mut reply.next_page_token,
        |whole, page| whole.findings.extend(page.findings),
    )
    .await?;
    let findings = Paged::new(visit, reply.findings.iter().collect(), FINDINGS_IN_A_PAGE, "finding")?;
    render(Findings { visit, form, reply: &reply, findings })
}

#[derive(Template)]
#[template(path = "fixes.html")]
struct Fixes {
    visit: Visit,
    reply: RankFixesResponse,
    unpriced: Option<Note>,
}

pub(crate) async fn fixes(visit: Visit) -> Page {
    let request =
        RankFixesRequest { namespace: visit.namespace(), node_selector: visit.node_selector(), ..Default::default() };
    let reply = visit.queries().rank_fixes(request).await?.into_inner();
    require_narrowed(&visit.namespace(), &reply.basis)?;
    let unpriced = cost::unpriced_nodes(reply.pricing.as_ref(), cost::savings(&reply), Detail::Full);
    render(Fixes { visit, reply, unpriced })
}

#[derive(Template)]
#[template(path = "rule.html")]
struct Rules {
    visit: Visit,
    rules: Vec<RulePage>,
}

/// Without a name, it shows every rule.
pub(crate) async fn rule(visit: Visit) -> Page {
    let request = ExplainRulesRequest { rule: visit.get("name").into() };
    let rules = visit.queries().explain_rules(request).await?.into_inner().rules;
    render(Rules { visit, rules })
}
