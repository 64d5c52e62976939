use nodewise_proto::v1::*;
use tonic::Status;

use crate::View;

pub fn list(_: &View, _: ListZonesRequest) -> Result<ListZonesResponse, Status> {
    Err(Status::unimplemented("zones"))
}
