//! The web pages, rendered on the server from `QueryService`, so they are the same for every source.
//!
//! Templates and assets are built into the binary, and the browser is told to fetch nothing from elsewhere. Every
//! template is `.html`, so all that comes from a cluster is escaped.
//!
//! A handler takes a `Visit`, and gives it to a template that extends `base.html` as its field `visit`. A page with
//! filters describes them as a `Form`, a long list goes through `Paged`, and nodewise's own sentences through `show::prose`.

mod cost;
mod decisions;
mod drain;
mod evictions;
mod failure;
mod findings;
mod fix;
mod form;
mod grid;
mod guard;
mod limits;
mod map;
mod node;
mod nodes;
mod page;
mod paging;
mod pending;
mod prose;
mod show;
mod shutdown;
mod since;
mod time_axis;
mod usage;
mod visit;

use std::sync::Arc;

use axum::{Router, http::header::CONTENT_TYPE, middleware, routing::get};
use nodewise_proto::QueryClient;

use crate::visit::Site;
pub use crate::{failure::Refused, guard::is_for_own_host, visit::Scope};

/// The route of the page that says that there is no such page.
pub const ANY_OTHER_PATH: &str = "/{*unknown}";

/// The path and the name of each link at the top of every page.
const NAVIGATION: &[(&str, &str)] = &[
    // What is there now.
    ("/", "Map"),
    ("/nodes", "Nodes"),
    ("/findings", "Findings"),
    ("/fixes", "Fixes"),
    ("/cost", "Cost"),
    ("/pending", "Pending"),
    ("/drain", "Drain"),
    // What has happened.
    ("/decisions", "Decisions"),
    ("/evictions", "Evictions"),
    ("/shutdowns", "Shutdowns"),
];

/// Whether the page at this path grows with the cluster.
pub fn is_about_whole_cluster(path: &str) -> bool {
    NAVIGATION.iter().any(|(own, _)| *own == path)
}

/// Answers requests for loopback and for these other `host_names`, and refuses the rest.
pub fn router(queries: QueryClient, scope: Scope, host_names: Vec<String>) -> Router {
    let asset = |kind: &'static str, text: &'static str| get(move || async move { ([(CONTENT_TYPE, kind)], text) });
    let site = Site { queries, scope };
    Router::new()
        .route("/", get(map::map))
        .route("/nodes", get(nodes::list))
        .route("/drain", get(drain::drain))
        .route("/node", get(node::node))
        .route("/shutdown", get(shutdown::shutdown))
        .route("/shutdowns", get(shutdown::fleet::page))
        .route("/cost", get(cost::page))
        .route("/pending", get(pending::page))
        .route("/decisions", get(decisions::page))
        .route("/evictions", get(evictions::page))
        .route("/findings", get(findings::findings))
        .route("/fixes", get(findings::fixes))
        .route("/rule", get(findings::rule))
        .route("/style.css", asset("text/css", include_str!("../assets/style.css")))
        .route("/prepared.css", asset("text/css", include_str!("../assets/prepared.css")))
        .route("/page.js", asset("text/javascript", include_str!("../assets/page.js")))
        .route(ANY_OTHER_PATH, get(failure::no_such_page))
        .route_layer(middleware::from_fn_with_state(site.clone(), failure::explain))
        .route_layer(middleware::from_fn_with_state(Arc::from(host_names), guard::guard))
        .with_state(site)
}
