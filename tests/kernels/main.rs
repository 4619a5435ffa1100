//! Every kernel through the C ABI and the Rust API, on every back end that the CPU has.
//!
//! These tests are one program and start no other, so that an emulator has to boot only once. A test
//! that needs more than about 300 MFLOP has `large` in its name, so that an emulator can skip it.

#![allow(clippy::undocumented_unsafe_blocks, reason = "each block calls the C ABI on local arrays")]

#[path = "../common/mod.rs"]
mod common;
mod support;

mod allocation;
mod attention;
mod digests;
mod elementwise;
mod ffm;
mod linear;
mod math;
mod mlnet;
mod products;
mod quantised;
mod rust;
mod simd;
mod softmax;
mod word2vec;
