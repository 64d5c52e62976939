//! What `nodewise-agent inspect` found.

use nodewise_proto::{
    Severity,
    v1::{FindingCounts, Inspection},
};
use nodewise_wording::{kubelet, storage};

use crate::{Render, Screen, Tone, findings::tally};

impl Render for Inspection {
    fn render(&self, screen: &mut Screen) {
        let Some(observation) = self.observation.as_ref().filter(|observation| observation.kubelet.is_some()) else {
            return screen.line([Tone::Warn.on("Nothing was checked.")]);
        };
        let source = if observation.live { "" } else { " (a copy, so live checks are not made)" };
        screen.fields([("Node", format!("{}{source}", self.node))]);
        screen.sections(kubelet::sections(observation));
        let mut manifests = observation.static_pods.iter().flat_map(|all| &all.manifests);
        if let Some(candidate) = manifests.find(|file| file.candidate) {
            screen.heading(format!("With the candidate as {}, and only what concerns it:", candidate.path));
        } else {
            screen.sections([storage::empty_dirs(&self.empty_dirs, storage::is_scanned(observation), screen.detail())]);
            if let Some(plan) = &self.shutdown_plan {
                screen.heading("Shutdown");
                plan.render(screen);
            }
            if let Some(last) = &self.last_shutdown {
                screen.heading("Last shutdown");
                last.render(screen);
            }
        }
        screen.findings(&self.findings);
        screen.blank();
        screen.line([tally(counts(self), !self.not_checked.is_empty())]);
        screen.not_checked(&self.not_checked);
    }
}

fn counts(inspection: &Inspection) -> FindingCounts {
    let [critical, warning, info] = Severity::ALL.map(|severity| {
        inspection.findings.iter().filter(|finding| Severity::of(&finding.severity) == severity).count() as u32
    });
    FindingCounts { critical, warning, info, silenced: 0 }
}
