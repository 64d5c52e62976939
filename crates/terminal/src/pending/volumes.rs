//! A pod's volumes, each with the step at which it is held up.

use nodewise_proto::v1::{PendingVolume, VolumeHolder};

use crate::{Screen, Tone};

impl Screen {
    pub(super) fn pending_volume(&mut self, volume: &PendingVolume) {
        let bound = if volume.volume.is_empty() { "no volume yet".into() } else { format!("volume {}", volume.volume) };
        let name = if volume.claim.is_empty() { bound } else { format!("claim {}: {bound}", volume.claim) };
        let about = [("class", &volume.storage_class), ("driver", &volume.driver)];
        let about = about.iter().filter(|(_, name)| !name.is_empty()).map(|(what, name)| format!(", {what} {name}"));
        self.paragraph("    ", format!("{name}{}", about.collect::<String>()));
        if !volume.step.is_empty() {
            let since = volume.since.map(|since| format!(", since {}", Self::time(Some(since)))).unwrap_or_default();
            self.paragraph("      stuck at:      ", Tone::Bad.on(format!("{}{since}", volume.step)));
        }
        let error = volume.last_error.as_ref().map_or("", |error| &error.message);
        let lines = [
            ("      state:         ", volume.state.as_str()),
            ("      last error:    ", error),
            ("      as stored:     ", &volume.as_stored),
            ("      as translated: ", &volume.as_translated),
        ];
        lines.iter().filter(|(_, text)| !text.is_empty()).for_each(|(lead, text)| self.paragraph(lead, *text));
        volume.holder.iter().for_each(|holder| self.volume_holder(holder));
    }

    /// For a summary, which has no list of volumes.
    pub(super) fn first_volume_error(&mut self, volumes: &[PendingVolume]) {
        if let Some(error) = volumes.iter().find_map(|volume| volume.last_error.as_ref()) {
            self.paragraph("  Error:    ", &error.message);
        }
    }

    fn volume_holder(&mut self, holder: &VolumeHolder) {
        self.paragraph("      held by:       ", format!("{} ({})", holder.node, holder.node_state));
        holder.facts.iter().for_each(|fact| self.paragraph("        - ", fact));
        let verdict = match holder.forced_detach_safe {
            Some(true) => Tone::Good.on("safe: nothing there has it mounted or wants it"),
            Some(false) => Tone::Bad.on("no: it is in use there"),
            None => Tone::Warn.on("only once that machine is known to be off, or to have unmounted it"),
        };
        self.paragraph("      forced detach: ", verdict);
    }
}
