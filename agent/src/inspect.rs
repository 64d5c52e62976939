use std::process::ExitCode;

#[derive(Debug, clap::Args)]
#[group(skip)]
pub struct Options {
    #[command(flatten)]
    host: crate::HostOptions,
}

pub fn run(options: &Options) -> anyhow::Result<ExitCode> {
    anyhow::bail!("cannot inspect {} yet", options.host.host_root.display())
}
