//! Links the functions that a running agent calls next to each other.
//!
//! The kernel maps 64 KiB of a program around each page that is touched. Those functions are under a third of the code,
//! but left where the compiler puts them, they bring nearly all of it into memory.

use std::env;

fn main() {
    println!("cargo::rerun-if-changed=function-order.ld");
    let is = |name: &str, value: &str| env::var(name).is_ok_and(|found| found == value);
    // Only the `dist` profile has this level. Other builds may use a linker that cannot read the script, such as mold.
    if is("OPT_LEVEL", "z") && is("CARGO_CFG_TARGET_OS", "linux") {
        println!("cargo::rustc-link-arg-bins=-T{}/function-order.ld", env!("CARGO_MANIFEST_DIR"));
    }
}
