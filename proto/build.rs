//! Compiles `nodewise.v1` with protox, so that building needs no `protoc`.

use std::{env, error::Error, fs, path::PathBuf};

use prost::Message;

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=nodewise");
    let descriptors = protox::compile(["nodewise/v1/ingest.proto", "nodewise/v1/query.proto"], ["."])?;
    let folder = PathBuf::from(env::var("OUT_DIR")?);
    fs::write(folder.join("descriptors.bin"), descriptors.encode_to_vec())?;
    let mut bare = descriptors.clone();
    bare.file.iter_mut().for_each(|file| file.source_code_info = None);
    fs::write(folder.join("bare_descriptors.bin"), bare.encode_to_vec())?;

    let mut config = tonic_prost_build::Config::new();
    // Ordered maps give every reply one encoding.
    config.enable_type_names().btree_map(["."]);
    tonic_prost_build::configure().compile_fds_with_config(descriptors, config)?;
    Ok(())
}
