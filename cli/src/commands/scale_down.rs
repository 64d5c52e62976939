use std::{
    path::{Path, PathBuf},
    sync::OnceLock,
};

use anyhow::{bail, ensure};
use nodewise_dump::{Item, Limit, limits::MAX_CHANGED_BYTES};
use nodewise_proto::{
    all_pages,
    v1::{ExplainScaleDownRequest, RankFixesRequest, RankOwnersRequest, WhatIf},
};

use crate::{exit::Exit, session::Session};

const EXAMPLES: &str = "\
Examples:
  nodewise scale-down worker-3
  nodewise scale-down --by-fix --instance-types prices.csv
  nodewise scale-down --by-owner team -o csv
  nodewise scale-down --set ignore-daemonsets-utilization=true
  nodewise scale-down --with deployment.yaml -l topology.kubernetes.io/zone=europe-west1-b";

#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Options {
    /// Only this node, with every blocker and its fix
    node: Option<String>,
    /// Show what changes with this autoscaler flag. Repeatable
    #[arg(long, value_name = "FLAG=VALUE", allow_hyphen_values = true)]
    set: Vec<String>,
    /// Show what changes with these objects in place of the cluster's. Repeatable
    #[arg(long, value_name = "FILE")]
    with: Vec<PathBuf>,
    /// Rank fixes by the money, nodes and cores that they save
    #[arg(long, conflicts_with = "node")]
    by_fix: bool,
    /// Share out the blocked nodes among namespaces, or among the values of this label of pods, workloads or namespaces
    #[arg(long, value_name = "LABEL", conflicts_with_all = ["node", "by_fix"])]
    by_owner: Option<Option<String>>,
    /// Kept once read, since `--fail-on` needs it again and `--with` may be a pipe.
    #[arg(skip)]
    what_if: OnceLock<WhatIf>,
}

impl Options {
    pub async fn run(&self, session: &mut Session) -> anyhow::Result<Exit> {
        let (mut queries, node_selector, what_if) = (session.queries(), session.selector(), Some(self.what_if()?));
        let namespace = session.namespace();
        if self.by_fix {
            let request = RankFixesRequest { node_selector, namespace, what_if, uncapped: session.is_wide() };
            let reply = queries.rank_fixes(request).await?.into_inner();
            session.require_narrowed(&reply.basis)?;
            session.print(&reply)?;
            return Ok(Exit::Answered);
        }
        if let Some(label) = &self.by_owner {
            let (label, uncapped) = (label.clone().unwrap_or_default(), session.is_wide());
            ensure!(!label.contains(['=', ',', ' ']), "--by-owner takes one label's key, such as team");
            let request = RankOwnersRequest { label, node_selector, what_if, namespace, uncapped };
            session.print(queries.rank_owners(request).await?.get_ref())?;
            return Ok(Exit::Answered);
        }
        let node = self.node.clone().unwrap_or_default();
        let request = ExplainScaleDownRequest { node, node_selector, namespace, what_if, page_token: String::new() };
        let reply = all_pages(
            async |page_token| {
                queries.explain_scale_down(ExplainScaleDownRequest { page_token, ..request.clone() }).await
            },
            |reply| &mut reply.next_page_token,
            |whole, page| whole.nodes.extend(page.nodes),
        );
        let reply = reply.await?;
        session.require_narrowed(&reply.basis)?;
        session.print(&reply)?;
        Ok(Exit::Answered)
    }

    pub fn node(&self) -> Option<&str> {
        self.node.as_deref()
    }

    pub fn what_if(&self) -> anyhow::Result<WhatIf> {
        if let Some(read) = self.what_if.get() {
            return Ok(read.clone());
        }
        let mut objects = Vec::new();
        for path in &self.with {
            objects.extend(changed_objects(path)?);
        }
        let bytes: usize = objects.iter().map(String::len).sum();
        ensure!(bytes <= MAX_CHANGED_BYTES, Limit::Changed);
        Ok(self.what_if.get_or_init(|| WhatIf { flags: self.set.clone(), objects }).clone())
    }
}

/// A what-if that left out part of its file would mislead, so any object that cannot be read is an error.
fn changed_objects(path: &Path) -> anyhow::Result<Vec<String>> {
    let (mut texts, mut bytes, mut problem) = (Vec::new(), 0, None);
    nodewise_dump::read_until_full(path, &|_| {}, &mut |item| {
        match item {
            Item::Object(object) => texts.push(object.to_json().inspect(|json| bytes += json.len())),
            Item::Skipped(why) => _ = problem.get_or_insert(why),
            _ => {}
        }
        if bytes > MAX_CHANGED_BYTES { Err(Limit::Changed) } else { Ok(()) }
    })?;
    if let Some(why) = problem {
        bail!("{why}");
    }
    let objects = texts.into_iter().map(|json| Ok(String::from_utf8(json?)?)).collect::<anyhow::Result<Vec<_>>>()?;
    ensure!(
        !objects.is_empty(),
        "{} holds no object that nodewise reads: --with takes whole manifests",
        path.display()
    );
    Ok(objects)
}
