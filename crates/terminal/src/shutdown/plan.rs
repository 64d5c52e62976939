use nodewise_proto::v1::ShutdownPlan;
use nodewise_wording::shutdown::plan;

use crate::{Render, Screen, Span, Tone};

impl Render for ShutdownPlan {
    fn render(&self, screen: &mut Screen) {
        screen.fields(plan::facts(self));
        stages(self, screen);
        for table in [plan::dependencies(self, screen.detail()), plan::volumes(self, screen.detail())] {
            if !table.rows.is_empty() {
                screen.blank();
                screen.prepared_table(table);
            }
        }
        if let Some(logind) = self.logind.as_ref().filter(|_| screen.is_wide()) {
            screen.logind(logind);
        }
        if !self.bypasses.is_empty() {
            screen.heading(plan::BYPASSES);
            self.bypasses.iter().for_each(|way| screen.paragraph("  - ", way));
        }
        if !self.caveats.is_empty() {
            screen.blank();
            screen.notes(plan::notes(self));
        }
        if plan::has_faults(self) {
            screen.blank();
            screen.line([Tone::Dim.on(format!("The fixes: nodewise findings --node {}", self.node))]);
        }
        screen.basis(self.basis.as_ref());
    }
}

fn stages(plan: &ShutdownPlan, screen: &mut Screen) {
    if plan.stages.is_empty() {
        return;
    }
    let rows = plan.stages.iter().enumerate().flat_map(|(index, stage)| {
        stage.pods.iter().map(move |pod| {
            [
                Span::from(format!("{} ({}s)", index + 1, stage.grace_seconds)),
                format!("{}/{}", pod.namespace, pod.name).into(),
                pod.priority.to_string().into(),
                format!("{}s", pod.grace_seconds).into(),
                Span::from(&pod.role),
                plan::pod_note(pod),
            ]
        })
    });
    screen.blank();
    screen.table(&["STAGE", "POD", "PRIORITY", "GRACE", "ROLE", "NOTE"], rows);
}
