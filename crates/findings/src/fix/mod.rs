//! Fixes as data, and the text that is made from them.

mod combine;
mod commands;
mod manager;
mod notes;
mod risk;
mod rollout;
mod step;

pub use nodewise_model::local_data::describe as describe_data;

pub use self::{
    combine::combine,
    commands::{in_template, kubectl, patch, quote, template_patch},
    manager::manager_warning,
    notes::{add_notes, with_notes},
    risk::Risk,
    rollout::Rollout,
    step::{advice, apply, command, file_lines, patches, read_only_command, text},
};
