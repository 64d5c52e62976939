//! The limits on a dump. The largest cluster that Kubernetes supports stays far below each of them.

/// The size of one file, or of all that one archive expands to.
pub const MAX_BYTES: u64 = 8 << 30;
/// The size of one object. The API server accepts none above 3 MiB, but indentation adds to that.
pub const MAX_OBJECT_BYTES: usize = 32 << 20;
pub const MAX_NESTING: usize = 64;
/// What one object's YAML aliases may expand to, in values.
pub const MAX_ALIASED_VALUES: usize = 250_000;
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
/// The size of one file of manifests, which is held in memory whole. A chart with all its CRDs renders to about 10 MiB.
pub const MAX_MANIFEST_BYTES: u64 = 64 << 20;
