use nodewise_proto::v1::*;
use tonic::Status;

use crate::View;

pub fn get(_: &View, _: GetStorageRequest) -> Result<GetStorageResponse, Status> {
    Err(Status::unimplemented("storage"))
}
