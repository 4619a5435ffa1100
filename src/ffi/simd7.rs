//! Simd Library 7: include this in place of `simd.h`, and recompile.
//!
//! Simd 7 gives four functions new signatures under their old names. The library exports those with
//! the suffix V7, and the macros here map the plain names onto them. A binary that was built with
//! the original's header needs `libSimd.so` instead, which `make simd7` builds.
