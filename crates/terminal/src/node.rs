//! All that is known about one node.

use nodewise_proto::v1::NodeDetails;
use nodewise_wording::{kubelet, node, storage};

use crate::{Render, Screen};

impl Render for NodeDetails {
    fn render(&self, screen: &mut Screen) {
        screen.fields(node::facts(self));
        if screen.is_wide() {
            screen.heading("Labels");
            self.labels.iter().for_each(|(key, value)| screen.line([format!("{key}={value}")]));
        }
        if let Some(scale_down) = &self.scale_down {
            screen.scale_down(scale_down);
        }
        if let Some(observation) = &self.observation {
            screen.sections(kubelet::sections(observation));
            observation.shutdown.iter().for_each(|logind| screen.logind(logind));
            screen.sections([storage::empty_dirs(&self.empty_dirs, storage::is_scanned(observation), screen.detail())]);
        }
        screen.findings(&self.findings);
        screen.not_checked(&self.not_checked);
        screen.basis(self.basis.as_ref());
    }
}
