//! gensim's working state.

use std::ffi::{c_int, c_ulonglong};

use super::model::W2vModel;
use crate::ffi::support::arguments::{output, reference};
use crate::ffi::support::or_neutral;

/// gensim's working state for a batch, with its layout. Only `init_w2v_config` uses it.
#[repr(C)]
#[allow(missing_docs)]
pub struct Word2VecConfig {
    pub hs: c_int,
    pub negative: c_int,
    pub sample: c_int,
    pub compute_loss: c_int,
    pub size: c_int,
    pub window: c_int,
    pub cbow_mean: c_int,
    pub workers: c_int,
    pub running_training_loss: f32,
    pub alpha: f32,
    pub syn0: *mut f32,
    pub words_lockf: *mut f32,
    pub words_lockf_len: u32,
    pub work: *mut f32,
    pub neu1: *mut f32,
    pub codelens: [c_int; 10000],
    pub indexes: [u32; 10000],
    pub reduced_windows: [u32; 10000],
    pub sentence_idx: [c_int; 10001],
    pub syn1: *mut f32,
    pub points: [*mut u32; 10000],
    pub codes: [*mut u8; 10000],
    pub syn1neg: *mut f32,
    pub cum_table: *mut u32,
    pub cum_table_len: c_ulonglong,
    pub next_random: c_ulonglong,
}

/// Fills `c` from a model and returns 0, or -1 if refused.
///
/// It sets the ten leading scalars (`sample` and `compute_loss` as 0 or 1), `syn0`, `words_lockf`,
/// `words_lockf_len` and `work`; `neu1` unless that is NULL; `syn1` with `hs`; `syn1neg`,
/// `cum_table` and `cum_table_len` with `negative`; and `next_random` with `negative` or `sample`.
/// Every other byte stays as it was.
///
/// # Safety
/// `c` is writable and `m` is readable.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn init_w2v_config(
    c: *mut Word2VecConfig,
    m: *const W2vModel,
    alpha: f32,
    compute_loss: c_int,
    work: *mut f32,
    neu1: *mut f32,
) -> c_int {
    // SAFETY: `c` may be uninitialised, so it is only written, and never through a reference.
    or_neutral("init_w2v_config", -1, || {
        let (c, m) = (output("c", c)?.as_mut_ptr(), reference("m", m)?);
        ((*c).hs, (*c).negative, (*c).sample) = (m.hs, m.negative, (m.sample != 0).into());
        ((*c).compute_loss, (*c).size, (*c).window) =
            ((compute_loss != 0).into(), m.size, m.window);
        ((*c).cbow_mean, (*c).workers, (*c).alpha) = (m.cbow_mean, m.workers, alpha);
        (*c).running_training_loss = m.running_training_loss as f32;
        ((*c).syn0, (*c).work) = (m.syn0, work);
        ((*c).words_lockf, (*c).words_lockf_len) = (m.words_lockf, m.words_lockf_len);
        if !neu1.is_null() {
            (*c).neu1 = neu1;
        }
        if m.hs != 0 {
            (*c).syn1 = m.syn1;
        }
        if m.negative != 0 {
            ((*c).syn1neg, (*c).cum_table, (*c).cum_table_len) =
                (m.syn1neg, m.cum_table, m.cum_table_len);
        }
        if m.negative != 0 || m.sample != 0 {
            (*c).next_random = m.next_random;
        }
        Ok(0)
    })
}
