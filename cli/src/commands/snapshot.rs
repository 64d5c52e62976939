use std::{
    io::{self, IsTerminal, Write},
    path::{Path, PathBuf},
};

use anyhow::{Context, ensure};
use flate2::{Compression, write::GzEncoder};
use nodewise_proto::{QueryClient, v1::TakeSnapshotRequest};
use tempfile::NamedTempFile;

use crate::{exit::Exit, session::Session};

const EXAMPLES: &str = "\
Agents' reports, decisions and shutdown records are included. Findings' history and environment values are left out.

Examples:
  nodewise snapshot cluster.json.gz
  nodewise --from cluster.json.gz scale-down";

#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Options {
    /// The file to write, compressed if it ends in .gz [default: standard output]
    file: Option<PathBuf>,
}

impl Options {
    pub async fn run(&self, session: &mut Session) -> anyhow::Result<Exit> {
        match self.file.as_deref().filter(|path| *path != Path::new("-")) {
            Some(path) => {
                save(session.queries(), path).await.with_context(|| format!("cannot write {}", path.display()))?
            }
            None => {
                ensure!(!io::stdout().is_terminal(), "name the file to write: nodewise snapshot cluster.json.gz");
                write(session.queries(), &mut io::stdout()).await?;
            }
        }
        Ok(Exit::Answered)
    }
}

/// The file appears whole or not at all, so a failure never costs an earlier snapshot.
async fn save(queries: QueryClient, path: &Path) -> anyhow::Result<()> {
    let mut file = NamedTempFile::new_in(path.parent().unwrap_or(Path::new(".")))?;
    if path.extension().is_some_and(|extension| extension == "gz") {
        let mut compressed = GzEncoder::new(&mut file, Compression::fast());
        write(queries, &mut compressed).await?;
        compressed.finish()?;
    } else {
        write(queries, &mut file).await?;
    }
    file.persist(path)?;
    Ok(())
}

pub async fn write(mut queries: QueryClient, destination: &mut impl Write) -> anyhow::Result<()> {
    let mut chunks = queries.take_snapshot(TakeSnapshotRequest {}).await?.into_inner();
    while let Some(chunk) = chunks.message().await? {
        destination.write_all(&chunk.data)?;
    }
    Ok(destination.flush()?)
}
