use nodewise_host::kubelet::Overrides;
use nodewise_model::Version;

// What the operator says about the kubelet. A doc comment here would become the commands' description.
#[derive(Debug, Default, clap::Args)]
#[group(skip)]
pub struct Options {
    /// The kubelet's configuration file, as a path on the node [default: its --config]
    #[arg(long, value_name = "FILE", value_parser = node_path, help_heading = HEADING)]
    kubelet_config: Option<String>,
    /// The folder of its drop-ins, as a path on the node [default: its --config-dir]
    #[arg(long, value_name = "DIR", value_parser = node_path, help_heading = HEADING)]
    kubelet_config_dir: Option<String>,
    /// The folder that holds its pods/, as a path on the node [default: its --root-dir]
    #[arg(long, value_name = "DIR", value_parser = node_path, help_heading = HEADING)]
    kubelet_root_dir: Option<String>,
    /// Its manifest folder or file, as a path on the node [default: its staticPodPath]
    #[arg(long, value_name = "PATH", value_parser = node_path, help_heading = HEADING)]
    static_pod_path: Option<String>,
    /// Its version, such as 1.34.3 [default: what the Node reports, or else the newest]
    #[arg(long, value_name = "VERSION", value_parser = version, help_heading = HEADING)]
    kubelet_version: Option<String>,
}

const HEADING: &str = "Overriding what is found about the kubelet";

impl Options {
    pub fn overrides(&self) -> Overrides {
        Overrides {
            config: self.kubelet_config.clone(),
            config_dir: self.kubelet_config_dir.clone(),
            root_dir: self.kubelet_root_dir.clone(),
            static_pod_path: self.static_pod_path.clone(),
            version: self.kubelet_version.clone(),
        }
    }
}

fn node_path(path: &str) -> Result<String, &'static str> {
    if path.starts_with('/') { Ok(path.into()) } else { Err("give the absolute path that it has on the node") }
}

fn version(text: &str) -> Result<String, &'static str> {
    Version::parse(text).map(|_| text.into()).ok_or("give a version such as 1.34.3")
}
