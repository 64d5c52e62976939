use nodewise_proto::v1::*;
use tonic::Status;

use crate::View;

pub fn explain(_: &View, _: ExplainScaleDownRequest) -> Result<ExplainScaleDownResponse, Status> {
    Err(Status::unimplemented("scale_down"))
}

pub fn rank_fixes(_: &View, _: RankFixesRequest) -> Result<RankFixesResponse, Status> {
    Err(Status::unimplemented("scale_down"))
}

pub fn judge_node(_: &View, _: &nodewise_model::Node) -> NodeScaleDown {
    NodeScaleDown::default()
}
