//! The nearest rows of a matrix, for many queries.

use lanekit::bindings::word2vec::VectorSpace;
use lanekit::{Neighbour, Word2VecQueries};
use numpy::{PyReadonlyArray1, PyReadonlyArray2, PyReadwriteArray2, PyUntypedArrayMethods};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use crate::error::exception;
use crate::shutdown::ShutdownGuard;

/// A row for each query.
#[derive(FromPyObject)]
pub enum Queries<'py> {
    Vectors(PyReadonlyArray2<'py, f32>),
    Analogies(PyReadonlyArray2<'py, u32>),
}

/// Fills a row of `answers` for each query, with a row number and the bits of a similarity for each
/// neighbour. Returns how many neighbours each query has.
#[pyfunction]
pub fn nearest_batch(
    py: Python,
    vectors: PyReadonlyArray2<f32>,
    inverse_norms: PyReadonlyArray1<f64>,
    queries: Queries,
    mut answers: PyReadwriteArray2<u32>,
) -> PyResult<Vec<usize>> {
    let _guard = ShutdownGuard::new();
    let (size, count, capacity) = (vectors.shape()[1], answers.shape()[0], answers.shape()[1] / 2);
    let (fits, queries) = match &queries {
        Queries::Vectors(rows) => {
            (rows.shape() == [count, size], Word2VecQueries::Vectors(rows.as_slice()?))
        }
        Queries::Analogies(rows) => {
            (rows.shape() == [count, 3], Word2VecQueries::Analogies(rows.as_slice()?.as_chunks().0))
        }
    };
    if !fits || size == 0 || inverse_norms.len() != vectors.shape()[0] {
        return Err(PyValueError::new_err("the shapes of the arrays do not match"));
    }
    let (vectors, inverse_norms) = (vectors.as_slice()?, inverse_norms.as_slice()?);
    let answers: &mut [Neighbour] = bytemuck::cast_slice_mut(answers.as_slice_mut()?);
    let mut found = vec![0; count];
    py.detach(|| {
        VectorSpace::new(vectors, size, inverse_norms)
            .nearest_batch(queries, capacity, answers, &mut found)
    })
    .map_err(exception)?;
    Ok(found)
}
