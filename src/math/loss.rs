//! The loss of a binary classifier, for one number at a time.
//!
//! Unlike the functions on vectors it calls the system's maths library, whose last bits may vary.

/// The log-loss and its derivative. `margin` is the model's response times the label, which is 1 or
/// -1.
#[inline]
pub fn log_loss(margin: f32) -> (f32, f32) {
    // Neither formula overflows or cancels, as `small` is at most 1.
    let small = (-margin.abs()).exp();
    ((-margin).max(0.0) + small.ln_1p(), if margin > 0.0 { -small } else { -1.0 } / (1.0 + small))
}
