//! Disks, pods' storage, emptyDirs and volume mounts.

use nodewise_proto::v1::GetStorageResponse;
use nodewise_wording::{disks, storage};

use crate::{Render, Screen, Tone};

impl Render for GetStorageResponse {
    fn render(&self, screen: &mut Screen) {
        let detail = screen.detail();
        if self.disks.is_empty() {
            screen.line([Tone::Warn.on("No node's emptyDirs were seen.")]);
        } else {
            screen.sections(disks::sections(&self.disks));
            screen.sections(storage::pods(&self.pods, detail));
            screen.sections([storage::empty_dirs(&self.empty_dirs, true, detail)]);
        }
        screen.sections(storage::mounts(&self.mounts, detail));
        screen.not_checked(&self.not_checked);
        screen.basis(self.basis.as_ref());
    }
}
