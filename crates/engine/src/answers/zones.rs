use nodewise_model::Kind;
use nodewise_proto::v1::{ListZonesRequest, ListZonesResponse};
use nodewise_rules::volumes::zones;
use tonic::Status;

use crate::{
    View,
    lookup::{node_selector, require},
};

pub fn list(view: &View, request: ListZonesRequest) -> Result<ListZonesResponse, Status> {
    require(&view.world.cluster, Kind::Node)?;
    view.require_namespace(&request.namespace)?;
    let selector = node_selector(&view.world.cluster, &request.node_selector)?;
    Ok(ListZonesResponse { basis: Some(view.basis()), ..zones::survey(&view.world, &selector, &request.namespace) })
}
