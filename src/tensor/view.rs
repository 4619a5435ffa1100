//! A tensor as its caller describes it.

use std::cmp::Reverse;
use std::marker::PhantomData;
use std::ptr::NonNull;

use super::layout::{MAX_RANK, Order};
use crate::runtime::{Error, Result, require, sort_few_by_key};
use crate::view::{Dtype, Typed};

/// A tensor that an operation reads: the type of its elements, its shape, and where they lie.
///
/// Element (i0, i1, ...) lies `i0 * strides[0] + i1 * strides[1] + ...` elements after the first.
/// Extents and strides are `i64`, as in DLPack. An operation takes up to 32 axes, and with none
/// there is one element.
///
/// A view stays on the thread that made it, as another view may write its elements.
#[derive(Clone, Copy)]
pub struct TensorView<'a> {
    /// The element whose indices are all 0.
    pub(super) first: *const u8,
    dtype: Dtype,
    shape: &'a [i64],
    /// As many as there are extents, or none for row-major order. With a slice's second length, the
    /// views of a small call would no longer fit the registers.
    strides: Option<NonNull<i64>>,
    elements: PhantomData<&'a [u8]>,
}

/// A tensor that an operation writes. Like a `&[Cell<T>]` it can be copied, so that it can also be
/// [an input](Self::as_input) of that operation.
#[derive(Clone, Copy, Debug)]
pub struct TensorViewMut<'a>(TensorView<'a>);

impl<'a> TensorView<'a> {
    /// All of `elements`, in row-major order.
    pub fn new<T: Typed>(elements: &'a [T], shape: &'a [i64]) -> Result<Self> {
        Self::row_major(elements, shape)
    }

    /// The view whose first element is `elements[offset]`. A stride may be negative, or 0 to repeat
    /// elements.
    pub fn strided<T: Typed>(
        elements: &'a [T],
        offset: usize,
        shape: &'a [i64],
        strides: &'a [i64],
    ) -> Result<Self> {
        Self::within(elements, offset, shape, strides)
    }

    /// A view of memory that no Rust slice owns. Without `strides`, the order is row-major.
    ///
    /// # Safety
    /// There are as many `strides` as extents. Unless an extent is 0, `first` is aligned for
    /// `dtype`, and for `'a` each element can be read and is not written by another thread. A shape
    /// or strides past the library's limits are harmless, as every operation refuses them.
    #[inline(always)]
    pub unsafe fn from_raw(
        first: *const u8,
        dtype: Dtype,
        shape: &'a [i64],
        strides: Option<&'a [i64]>,
    ) -> Self {
        let strides = strides.map(|strides| NonNull::from(strides).cast());
        Self { first, dtype, shape, strides, elements: PhantomData }
    }

    /// The type of the elements.
    #[inline(always)]
    pub fn dtype(self) -> Dtype {
        self.dtype
    }

    /// The extents, the outermost first.
    #[inline(always)]
    pub fn shape(self) -> &'a [i64] {
        self.shape
    }

    /// A stride for each axis, or none for row-major order.
    #[inline(always)]
    pub(super) fn strides(self) -> Option<&'a [i64]> {
        // SAFETY: the pointer came from a slice of that length, which lives for `'a`.
        self.strides.map(|it| unsafe { std::slice::from_raw_parts(it.as_ptr(), self.shape.len()) })
    }

    /// Whether each axis steps over all that the axes of shorter steps span. No two elements are
    /// then the same, which holds for every slice, transpose and reversal of an array.
    #[inline]
    pub fn is_nested(self) -> bool {
        let Some(strides) = self.strides() else { return true };
        let rank = strides.len();
        nests(self.shape, strides, 0..rank)
            || rank <= MAX_RANK && {
                let mut order = Order::from_iter(0..rank);
                sort_few_by_key(&mut order, |&axis| Reverse(strides[axis].unsigned_abs()));
                nests(self.shape, strides, order.into_iter())
            }
    }

    /// `elements` is a pointer, so that it keeps the right to write if it has one.
    fn row_major<T: Typed>(elements: *const [T], shape: &'a [i64]) -> Result<Self> {
        let len = elements.len();
        if count(shape)? != len as u64 {
            return Err(Error::invalid_extents(
                &"shape",
                shape,
                &format_args!("have the slice's {len} elements"),
            ));
        }
        // SAFETY: the shape covers exactly the slice, which the caller keeps borrowed.
        Ok(unsafe { Self::from_raw(elements.cast(), T::DTYPE, shape, None) })
    }

    fn within<T: Typed>(
        elements: *const [T],
        offset: usize,
        shape: &'a [i64],
        strides: &'a [i64],
    ) -> Result<Self> {
        let (len, rank) = (elements.len(), shape.len());
        if strides.len() != rank {
            return Err(Error::invalid_extents(
                &"strides",
                strides,
                &format_args!("be {rank}, one for each axis"),
            ));
        }
        if count(shape)? > 0 {
            require!(offset < len, "offset", offset, "be below the slice's length, {len}");
            let (mut lowest, mut highest) = (offset as i128, offset as i128);
            for (&extent, &stride) in shape.iter().zip(strides) {
                let end = if stride < 0 { &mut lowest } else { &mut highest };
                *end = end.saturating_add(i128::from(extent - 1) * i128::from(stride));
            }
            if lowest < 0 || highest >= len as i128 {
                let rule = format_args!("keep a shape of {shape:?} within {len} elements");
                return Err(Error::invalid_extents(&"strides", strides, &rule));
            }
        }
        let first = elements.cast::<T>().wrapping_add(offset).cast();
        // SAFETY: each element lies in the slice, which the caller keeps borrowed.
        Ok(unsafe { Self::from_raw(first, T::DTYPE, shape, Some(strides)) })
    }
}

impl<'a> TensorViewMut<'a> {
    /// All of `elements`, in row-major order.
    pub fn new<T: Typed>(elements: &'a mut [T], shape: &'a [i64]) -> Result<Self> {
        TensorView::row_major(std::ptr::from_mut(elements), shape).map(Self)
    }

    /// The view whose first element is `elements[offset]`. It must be
    /// [nested](TensorView::is_nested).
    pub fn strided<T: Typed>(
        elements: &'a mut [T],
        offset: usize,
        shape: &'a [i64],
        strides: &'a [i64],
    ) -> Result<Self> {
        let view = TensorView::within(std::ptr::from_mut(elements), offset, shape, strides)?;
        if !view.is_nested() && !shape.contains(&0) {
            return Err(Error::invalid_extents(
                &"strides",
                strides,
                &"nest, so that no elements meet",
            ));
        }
        Ok(Self(view))
    }

    /// Lets operations write the elements of a view from [`TensorView::from_raw`].
    ///
    /// # Safety
    /// For `'a`, each element can be written, no other thread uses it, and no Rust reference points
    /// to it. Threads may race on an element that the strides name twice. Two outputs of one
    /// operation are the same view, or share no element.
    #[inline(always)]
    pub unsafe fn from_view(view: TensorView<'a>) -> Self {
        Self(view)
    }

    /// The same elements, to read. An operation's result is as if it had read all its inputs before
    /// writing anything, so this is how to work in place.
    #[inline(always)]
    pub fn as_input(self) -> TensorView<'a> {
        self.0
    }
}

impl std::fmt::Debug for TensorView<'_> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        let mut fields = formatter.debug_struct("TensorView");
        fields.field("dtype", &self.dtype).field("shape", &self.shape);
        fields.field("strides", &self.strides()).finish_non_exhaustive()
    }
}

/// Whether each axis steps over all that the later ones in `order` span.
#[inline]
fn nests(shape: &[i64], strides: &[i64], order: impl DoubleEndedIterator<Item = usize>) -> bool {
    let mut span = 0u64;
    order.rev().filter(|&axis| shape[axis] > 1).all(|axis| {
        let (inner, step) = (span, strides[axis].unsigned_abs());
        span = span.saturating_add(step.saturating_mul(shape[axis] as u64 - 1));
        step > inner
    })
}

/// The number of elements, or `u64::MAX` if there are more.
fn count(shape: &[i64]) -> Result<u64> {
    shape.iter().enumerate().try_fold(1u64, |count, (axis, &extent)| {
        require!(extent >= 0, format_args!("shape[{axis}]"), extent, "be at least 0");
        Ok(count.saturating_mul(extent as u64))
    })
}
