//! ML.NET's 27 vector routines. Its two other functions are in [`crate::ffm`].

pub mod call;
mod model;
pub mod routines;

mod defects;
mod indices;
mod matrices;
mod neighbours;
mod recorded;
mod refusals;
mod sweeps;
mod values;
