//! The limits on a dump. The largest cluster that Kubernetes supports stays far below each of them.

use nodewise_model::size::Counts;

/// The size of one file, or of all that one archive expands to.
pub const MAX_BYTES: u64 = 8 << 30;
/// The size of one object. The API server accepts none above 3 MiB, but indentation adds to that.
pub const MAX_OBJECT_BYTES: usize = 32 << 20;
pub const MAX_NESTING: usize = 64;
/// What one object's YAML aliases may expand to, in values.
pub const MAX_ALIASED_VALUES: usize = 250_000;
/// The values that all YAML with aliases may expand to, in one dump or one set of manifests.
pub const MAX_ALIASED_VALUES_IN_ALL: usize = 1_000_000;
/// Each byte of YAML adds this many to that limit, so that a long list may use an anchor in every item.
pub const ALIASED_VALUES_PER_BYTE: usize = 4;
/// The keys and values of one YAML object that is not in kubectl's style, and so is held in memory as a tree.
pub const MAX_YAML_NODES: usize = 2_000_000;
/// JSON that is parsed whole: a manifest, one of a snapshot's own documents, or a list of instance types.
pub const MAX_DOCUMENT: Counts = Counts { collections: 1_000_000, values: 4_000_000 };
/// About how much memory all that is kept of the dumps may take. The largest supported cluster takes a fifth of it.
/// The estimate can be as low as half of the truth, and even then this must fit in 2 GiB.
pub const MAX_KEPT_BYTES: usize = 768 << 20;
/// An answer about a pod or a node takes several times the memory of the object, however small that is.
pub const MAX_PODS: usize = 500_000;
pub const MAX_NODES: usize = 100_000;
/// How many times its own size a gzip or zip file may expand to. Dumps reach about 100.
pub const MAX_DEFLATE_EXPANSION: u64 = 400;
/// The same for xz, whose window is large enough to hold many replicas of a pod.
pub const MAX_XZ_EXPANSION: u64 = 4000;
/// The memory that an xz file may ask of its decoder. `xz -9` needs 65 MiB.
pub const MAX_XZ_MEMORY_KIB: u32 = 256 << 10;
/// Up to this expanded size, the ratio is not checked.
pub const UNCHECKED_EXPANSION_BYTES: u64 = 32 << 20;
/// The number of entries in one folder tree or archive.
pub const MAX_FILES: usize = 1_000_000;
/// The path of one entry of an archive. Linux allows no longer one.
pub const MAX_PATH_BYTES: usize = 4 << 10;
/// All that describes one entry of a tar file: its long name, link, PAX attributes and sparse map.
pub const MAX_TAR_HEADER_BYTES: u64 = 1 << 20;
/// A zip file's directory, or the paths of a tar file's entries together.
pub const MAX_DIRECTORY_BYTES: u64 = 128 << 20;
/// The size of one file of manifests, which is held in memory whole. A chart with all its CRDs renders to about 10 MiB.
pub const MAX_MANIFEST_BYTES: u64 = 64 << 20;
/// The documents and list items in one file of manifests.
pub const MAX_MANIFESTS: usize = 100_000;
/// About how much memory the parsed manifests may take together. One Deployment takes about 30 KiB.
pub const MAX_PARSED_MANIFEST_BYTES: usize = 768 << 20;
/// The objects of a what-if, as they are kept. This leaves room below gRPC's limit of 4 MiB for a request.
pub const MAX_CHANGED_BYTES: usize = 3 << 20;
