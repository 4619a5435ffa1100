//! The factorization machine.
