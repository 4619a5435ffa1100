//! Calls of the library's operations, without the GIL if they are long.

use lanekit::bindings::trace;
use lanekit::{Result, TensorView};

use super::Tensor;
use crate::spelling::Tuple;

/// From this many elements a call takes microseconds. A shorter one keeps the GIL, because getting
/// it back from a busy thread takes milliseconds.
const LONG_CALL: i64 = 1 << 14;

/// About this many multiply-adds take as long as one element of a softmax.
pub const PRODUCTS_PER_ELEMENT: i64 = 16;

/// Lets `Python::detach` take an operation with its views. It asks for `Send` only to keep Python's
/// objects out, and runs the operation on the calling thread.
struct OnThisThread<F>(F);

// SAFETY: the value never leaves its thread.
unsafe impl<F> Send for OnThisThread<F> {}

impl<R, F: FnOnce() -> R> OnThisThread<F> {
    fn run(self) -> R {
        self.0()
    }
}

/// Runs the `operation` behind a Python `function`. It takes about as long as `work` elements of a
/// softmax, and a trace shows the shape of `tensor`.
///
/// # Safety
/// `operation` uses no Python object.
#[inline]
pub unsafe fn call<R: Send>(
    function: &str,
    tensor: &Tensor,
    work: i64,
    operation: impl FnOnce() -> Result<R>,
) -> Result<R> {
    let operation = OnThisThread(operation);
    trace(
        function,
        |f| write!(f, "{}", Tuple(tensor.shape())),
        || if work < LONG_CALL { operation.run() } else { tensor.py().detach(|| operation.run()) },
    )
}

impl Tensor<'_> {
    /// The elements, for the library to read.
    #[inline]
    pub fn view(&self) -> TensorView<'_> {
        // SAFETY: `owner` keeps the elements alive, they are aligned, and there is a stride for each
        // axis. As for any numpy function, it is the program's duty that no other thread writes them.
        unsafe {
            TensorView::from_raw(self.data.cast(), self.dtype, &self.shape, Some(&self.strides))
        }
    }
}
