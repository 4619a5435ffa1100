//! lanekit: the library itself, and the types and rules that all its headers share.
//!
//! Refusals. A function refuses bad arguments before it writes anything. One that returns an
//! `LkStatus` says so there. Any other does nothing and returns the neutral value that its comment
//! gives. Both kinds set `lk_last_error` and `lk_take_status`. No function exits or unwinds.
//!
//! Pointers. Each needs only the alignment of its element type, and is not NULL unless its comment
//! allows that or its extent is 0. Nothing outside the stated extents is read or written. No
//! pointer is kept after a call, unless its comment says so. A refusal of a NULL or misaligned
//! pointer is safe; each "Safety" section speaks of the pointers that pass those checks.
//!
//! Limits. An array or a tensor has at most 2^46 elements, counting its gaps, and a path at most
//! 4096 bytes. More is refused at once. If memory runs out the status is `LK_OUT_OF_MEMORY`;
//! outputs may then be partly written, and every handle stays usable.
//!
//! Options. A struct of options starts with its size, from that of its first release up to 4096
//! bytes. Fields that an older header lacks take their defaults. Those of a newer header must be 0.
//!
//! Environment, read on first use. `LANEKIT_ISA` is a ceiling on `lk_isa`. `LANEKIT_NUM_THREADS` is
//! the first value of `lk_set_num_threads`. `LANEKIT_VERBOSE=1` prints a line on stderr for each
//! dense, tensor or batch call.

mod functions;
pub(super) mod types;

pub use functions::*;
pub use types::*;
