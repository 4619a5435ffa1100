//! The loss of a binary classifier, for one number at a time.
//!
//! The `libm` crate rounds alike on every machine, which the system's maths library does not.

/// The log-loss and its derivative. `margin` is the model's response times the label, which is 1 or
/// -1.
#[inline]
pub fn log_loss(margin: f32) -> (f32, f32) {
    let odds = lesser_odds(margin);
    ((-margin).max(0.0) + libm::log1pf(odds), slope(margin, odds))
}

/// The derivative of [`log_loss`] alone.
#[inline]
pub fn log_loss_slope(margin: f32) -> f32 {
    slope(margin, lesser_odds(margin))
}

/// The odds of the less likely label. They are at most 1, so no formula overflows or cancels.
#[inline]
fn lesser_odds(margin: f32) -> f32 {
    libm::expf(-margin.abs())
}

#[inline]
fn slope(margin: f32, odds: f32) -> f32 {
    (if margin > 0.0 { -odds } else { -1.0 }) / (1.0 + odds)
}
