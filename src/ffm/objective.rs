//! What a model predicts, and the loss that it minimises for that.

use std::fmt::{self, Display};
use std::str::FromStr;

use crate::math::{log_loss, log_loss_slope};

/// What a model predicts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum FfmObjective {
    /// The probability of label 1, fitted by the log-loss.
    #[default]
    Classification,
    /// The label itself, fitted by the squared error.
    Regression,
}

/// What early stopping watches on the validation set.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum FfmMetric {
    /// The log-loss, or the mean squared error.
    #[default]
    Loss,
    /// The area under the ROC curve, which only a classifier has.
    Auc,
    /// The root of the mean squared error of the predictions.
    Rmse,
}

/// Gives each variant a name, for files and for Python.
macro_rules! named {
    ($Enum:ty, $($variant:ident $name:literal),+) => {
        impl Display for $Enum {
            fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
                f.write_str(match self { $(Self::$variant => $name),+ })
            }
        }

        impl FromStr for $Enum {
            type Err = &'static str;

            fn from_str(name: &str) -> Result<Self, Self::Err> {
                match name {
                    $($name => Ok(Self::$variant),)+
                    _ => Err(concat!("it must be one of", $(" '", $name, "'"),+)),
                }
            }
        }
    };
}

named!(FfmObjective, Classification "classification", Regression "regression");
named!(FfmMetric, Loss "loss", Auc "auc", Rmse "rmse");

impl FfmObjective {
    /// Whether this objective takes such a label.
    #[inline]
    pub(super) fn takes(self, label: f32) -> bool {
        match self {
            Self::Classification => matches!(label, 1.0 | 0.0 | -1.0),
            Self::Regression => label.is_finite(),
        }
    }

    /// The loss of a response in nats, and its derivative. That of a regression is half the squared
    /// error, which is the log-loss of a normal distribution of variance 1, but for a constant.
    #[inline]
    pub(super) fn loss(self, target: f64, response: f32) -> (f64, f64) {
        match self {
            Self::Classification => {
                let (loss, slope) = log_loss(target as f32 * response);
                (loss.into(), target * f64::from(slope))
            }
            Self::Regression => {
                let error = f64::from(response) - target;
                (0.5 * error * error, error)
            }
        }
    }

    /// The derivative of [`Self::loss`] alone.
    #[inline]
    pub(super) fn slope(self, target: f64, response: f32) -> f32 {
        match self {
            Self::Classification => target as f32 * log_loss_slope(target as f32 * response),
            Self::Regression => (f64::from(response) - target) as f32,
        }
    }

    /// A number whose mean is that of the second derivative of the loss.
    #[inline]
    pub(super) fn curvature(self, slope: f32) -> f64 {
        match self {
            Self::Classification => f64::from(slope) * f64::from(slope),
            Self::Regression => 1.0,
        }
    }
}

/// Turns labels into the *targets* that responses are fitted to, and responses into predictions.
///
/// A classifier's targets are +1 and -1. A regression's are the labels, standardised, so that the
/// learning rate and the penalties mean the same for prices as for ratings.
#[derive(Clone, Copy)]
pub struct Targets {
    pub objective: FfmObjective,
    /// The label that a response of 0 predicts, and how much a response of 1 adds to that.
    pub offset: f64,
    pub scale: f64,
}

impl Targets {
    pub const SIGNS: Self =
        Self { objective: FfmObjective::Classification, offset: 0.0, scale: 1.0 };

    #[inline]
    pub fn of(self, label: impl Into<f64>) -> f64 {
        let label = label.into();
        match self.objective {
            FfmObjective::Classification => f64::from(2 * i8::from(label > 0.0) - 1),
            FfmObjective::Regression => (label - self.offset) / self.scale,
        }
    }

    /// The probability of label 1, or the label. It is NaN unless the response is finite.
    #[inline]
    pub fn prediction(self, response: f32) -> f64 {
        match self.objective {
            _ if !response.is_finite() => f64::NAN,
            FfmObjective::Classification => 1.0 / (1.0 + libm::exp(-f64::from(response))),
            FfmObjective::Regression => self.offset + self.scale * f64::from(response),
        }
    }

    /// A loss as users know it: the log-loss, or the squared error in the labels' own unit.
    pub fn reported(self, nats: f64) -> f64 {
        match self.objective {
            FfmObjective::Classification => nats,
            FfmObjective::Regression => 2.0 * nats * self.scale * self.scale,
        }
    }
}
