use nodewise_proto::v1::*;
use tonic::Status;

use crate::View;

pub fn list(_: &View, _: ListDecisionsRequest) -> Result<ListDecisionsResponse, Status> {
    Err(Status::unimplemented("decisions"))
}
