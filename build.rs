//! Link settings of the shared library.

use std::env::var;

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    if var("CARGO_CFG_TARGET_OS").is_ok_and(|os| os == "linux") {
        // Pool threads and thread-local destructors run this library's code after `dlclose`.
        println!("cargo::rustc-cdylib-link-arg=-Wl,-z,nodelete");
        // The cdylib form would also reach any library that depends on this crate, and rename it.
        println!("cargo::rustc-link-arg=-Wl,-soname,{}", soname());
    }
    // The tests compile C with the `cc` crate, which needs what only a build script is told.
    for name in ["TARGET", "HOST"] {
        println!("cargo::rustc-env=LANEKIT_{name}={}", var(name).unwrap_or_default());
    }
}

/// A library with Simd 7's ABI has another name, so that no program for lanekit's headers loads it.
fn soname() -> &'static str {
    if var("CARGO_FEATURE_SIMD7_ABI").is_ok() { "libSimd.so" } else { "liblanekit.so.0" }
}
