//! Link settings of the shared library.

use std::env::var;

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    if var("CARGO_CFG_TARGET_OS").is_ok_and(|os| os == "linux") {
        // Pool threads and thread-local destructors run this library's code after `dlclose`.
        println!("cargo::rustc-link-arg=-Wl,-z,nodelete");
        println!("cargo::rustc-link-arg=-Wl,-soname,{}", soname());
    }
}

/// A library with Simd 7's ABI has another name, so that no program for lanekit's headers loads it.
fn soname() -> &'static str {
    if var("CARGO_FEATURE_SIMD7_ABI").is_ok() { "libSimd.so" } else { "liblanekit.so.0" }
}
