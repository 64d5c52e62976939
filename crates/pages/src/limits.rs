//! What limits a page that rests on several replies. Its footer shows each limit once.

use nodewise_proto::v1::{Basis, NotChecked};
use nodewise_wording::older::IgnoredFilter;
use tonic::{Code, Status};

#[derive(Default)]
pub(crate) struct Limits {
    pub not_checked: Vec<NotChecked>,
    pub basis: Option<Basis>,
}

impl Limits {
    /// All replies have one source, so their bases differ only in the caveats that are particular to each.
    pub fn add(&mut self, not_checked: &[NotChecked], basis: &Option<Basis>) {
        extend_with_new(&mut self.not_checked, not_checked);
        match (&mut self.basis, basis) {
            (Some(known), Some(basis)) => extend_with_new(&mut known.caveats, &basis.caveats),
            (known @ None, basis) => known.clone_from(basis),
            (Some(_), None) => {}
        }
    }
}

fn extend_with_new<T: Clone + PartialEq>(known: &mut Vec<T>, more: &[T]) {
    let new: Vec<T> = more.iter().filter(|one| !known.contains(one)).cloned().collect();
    known.extend(new);
}

/// Refuses the reply of an aggregator that is too old to have applied the request's namespace.
pub(crate) fn require_narrowed(namespace: &str, basis: &Option<Basis>) -> Result<(), Status> {
    IgnoredFilter::Namespace.refuse(namespace, basis).map_err(|ignored| Status::unimplemented(ignored.to_string()))
}

/// A reply that only a part of a page rests on. Where there is none to be had, that part says why, and the rest is shown.
pub(crate) fn answer_or_reason<R>(reply: Result<R, Status>) -> Result<Result<R, String>, Status> {
    let status = match reply {
        Ok(reply) => return Ok(Ok(reply)),
        Err(status) => status,
    };
    match status.code() {
        Code::NotFound => Ok(Err("None about this node are known.".into())),
        Code::FailedPrecondition => Ok(Err(format!("Not checked. {}", status.message()))),
        Code::Unimplemented => Ok(Err("Not checked. The aggregator is too old to be asked.".into())),
        _ => Err(status),
    }
}
