//! What a dump may hold. The largest cluster that Kubernetes supports is far inside each.

/// One file, or all that one archive expands to.
pub const MOST_BYTES: u64 = 8 << 30;
/// One object. The API server takes none above 3 MiB, but indentation adds to that.
pub const MOST_OBJECT_BYTES: usize = 32 << 20;
pub const MOST_NESTING: usize = 64;
/// What one object's YAML aliases may expand to, in values.
pub const MOST_ALIASED_VALUES: usize = 250_000;
/// How many times its own size a compressed file may expand to. Dumps reach about 100.
pub const MOST_EXPANSION: u64 = 400;
/// A small file may expand by any ratio up to this size.
pub const FREE_EXPANSION_BYTES: u64 = 32 << 20;
/// The entries of one folder tree or archive.
pub const MOST_FILES: usize = 1_000_000;
