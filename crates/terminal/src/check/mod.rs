//! What a change of manifests adds and cures: as text, as SARIF, and as annotations for GitHub Actions.

mod github;
mod repository;
mod sarif;

use std::io;

use nodewise_model::units;
use nodewise_proto::v1::{CheckManifestsResponse, Finding, SourceLocation};
use nodewise_wording::basis;

pub use self::repository::Repository;
use crate::{Format, Output, Render, Screen, Span, Tone, output::escaped};

/// How many lines of evidence an annotation has.
const MAX_EVIDENCE: usize = 5;

impl Render for CheckManifestsResponse {
    fn render(&self, screen: &mut Screen) {
        screen.findings(&self.findings);
        if !self.cured.is_empty() {
            screen.heading("Cured");
        }
        for finding in &self.cured {
            let subject = finding.subject.as_ref().map(ToString::to_string).unwrap_or_default();
            let place = finding.location.as_ref().map(describe).unwrap_or_default();
            screen.paragraph("  - ", Tone::Good.on(format!("{}  {subject}, by {place}", finding.rule)));
        }
        if !self.effects.is_empty() {
            screen.heading("Once applied");
        }
        for effect in &self.effects {
            match screen.names(&effect.nodes, effect.count) {
                _ if effect.nodes.is_empty() => screen.paragraph("  - ", &effect.message),
                names => screen.paragraph("  - ", format!("{}: {names}", effect.message.trim_end_matches('.'))),
            }
        }
        screen.blank();
        screen.line([tally(self), format!(" {}", extent(self)).into()]);
        screen.not_checked(&self.not_checked);
        screen.basis(self.basis.as_ref());
    }
}

impl Output {
    /// As [`Output::print`], with the two formats that only this reply has.
    pub fn print_check(&self, reply: &CheckManifestsResponse, repository: &Repository) -> io::Result<()> {
        let text = match self.format() {
            Format::Sarif => escaped(&serde_json::to_string_pretty(&sarif::log(reply, repository))?) + "\n",
            Format::Github => github::annotations(reply, repository),
            _ => return self.print(reply),
        };
        self.write(text.as_bytes())
    }
}

/// `rendered.yaml:12, from shop/templates/web.yaml`. Editors and terminals make a link of the first part.
pub(crate) fn describe(SourceLocation { file, line, source, .. }: &SourceLocation) -> String {
    if source.is_empty() { format!("{file}:{line}") } else { format!("{file}:{line}, from {source}") }
}

fn tally(reply: &CheckManifestsResponse) -> Span {
    let counts = reply.counts.unwrap_or_default();
    let parts = [(counts.critical, "critical"), (counts.warning, "warning"), (counts.info, "info")];
    let parts = parts.into_iter().filter(|(count, _)| *count > 0).map(|(count, name)| format!("{count} {name}"));
    let silenced = if counts.silenced > 0 { format!(" {} silenced.", counts.silenced) } else { String::new() };
    match reply.findings.len() {
        0 if reply.not_checked.is_empty() && reply.unreadable.is_empty() => {
            Tone::Good.on(format!("No new findings.{silenced}"))
        }
        0 => format!("No new findings in what could be checked.{silenced}").into(),
        total => {
            Tone::Strong.on(format!("{}: {}.{silenced}", units::count(total, "new finding"), units::list(parts, 3)))
        }
    }
}

/// What was judged, and against what.
fn extent(reply: &CheckManifestsResponse) -> String {
    let against = match reply.basis.as_ref().map_or("", |basis| &basis.source) {
        "manifests" => "alone, with no cluster",
        "dump" => "against the dump",
        _ => "against the cluster",
    };
    let ignored = match reply.ignored_count {
        0 => String::new(),
        count => format!(", and ignored {count} more"),
    };
    format!("Judged {} {against}{ignored}.", units::count(reply.judged_count as usize, "object"))
}

/// All that is said of a finding where it stands alone, as in a review. Its fix is indented, as a block of code.
fn annotation_text(finding: &Finding, is_at_its_line: bool) -> String {
    let subject = finding.subject.as_ref().filter(|subject| subject.kind != "File");
    let mut lines =
        vec![subject.map_or_else(|| finding.message.clone(), |subject| format!("{subject}: {}", finding.message))];
    lines.extend(finding.evidence.iter().take(MAX_EVIDENCE).map(|fact| format!("- {fact}")));
    if let Some(location) = finding.location.as_ref().filter(|location| !is_at_its_line || !location.source.is_empty())
    {
        lines.push(format!("- at {}", describe(location)));
    }
    let lines: Vec<String> = lines.iter().map(|line| nodewise_model::text::printable(line)).collect();
    format!("{}\nFix: {}", lines.join("\n"), finding.fix)
}

/// One sentence for each reason why rules were not checked, and the notes on the source.
fn limits(reply: &CheckManifestsResponse) -> Vec<String> {
    let gaps = basis::not_checked(&reply.not_checked, Screen::default().detail()).into_iter();
    let gaps = gaps.map(|gap| format!("Not checked: {}: {}", gap.what, gap.reason));
    gaps.chain(reply.basis.iter().flat_map(|basis| basis.caveats.clone())).collect()
}
