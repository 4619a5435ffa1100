//! The tests compile C with the `cc` crate, which needs what only a build script is told.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    for name in ["TARGET", "HOST"] {
        println!("cargo::rustc-env=LANEKIT_{name}={}", std::env::var(name).unwrap_or_default());
    }
}
