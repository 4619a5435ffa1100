//! Link settings of the shared library.

use std::env::var;

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    if var("CARGO_CFG_TARGET_OS").is_ok_and(|os| os == "linux") {
        // Pool threads and thread-local destructors run this library's code after `dlclose`.
        println!("cargo::rustc-cdylib-link-arg=-Wl,-z,nodelete");
        // The cdylib form would also reach any library that depends on this crate, and rename it.
        println!("cargo::rustc-link-arg=-Wl,-soname,liblanekit.so.0");
    }
    // The tests compile C with the `cc` crate, which needs what only a build script is told.
    for name in ["TARGET", "HOST"] {
        println!("cargo::rustc-env=LANEKIT_{name}={}", var(name).unwrap_or_default());
    }
}
