//! The library's tables of a vocabulary, as gensim stores them.

use lanekit::bindings::word2vec::{HuffmanTree, cumulative_weights, keep_chances, keep_thresholds};
use numpy::{PyArray1, PyReadonlyArray1};
use pyo3::prelude::*;

use super::pause;
use crate::error::exception;
use crate::shutdown::ShutdownGuard;

type Table<'py> = Bound<'py, PyArray1<u32>>;

/// The words' `sample_int`, the number of words that are thinned, and the expected number of
/// occurrences that are kept.
#[pyfunction]
pub fn subsampling<'py>(
    counts: PyReadonlyArray1<'py, u64>,
    sample: f64,
) -> PyResult<(Table<'py>, usize, f64)> {
    let _guard = ShutdownGuard::new();
    let (py, counts) = (counts.py(), counts.as_slice()?);
    let (mut thinned, mut kept) = (0, 0.0);
    for (chance, &count) in keep_chances(counts, sample).zip(counts) {
        thinned += usize::from(chance < 1.0);
        kept += chance * count as f64;
    }
    let thresholds = keep_thresholds(counts, sample).map_err(exception)?;
    Ok((PyArray1::from_slice(py, &thresholds), thinned, kept))
}

/// `cum_table`.
#[pyfunction]
pub fn cumulative_table<'py>(
    counts: PyReadonlyArray1<'py, u64>,
    exponent: f64,
) -> PyResult<Table<'py>> {
    let _guard = ShutdownGuard::new();
    // gensim's power is the system's. Another's last bit could move an entry by 1.
    let table = cumulative_weights(counts.as_slice()?, |count| count.powf(exponent));
    Ok(PyArray1::from_slice(counts.py(), &table.map_err(exception)?))
}

/// Builds the Huffman tree of one or more counts, and returns its depth. The path of leaf i goes
/// into `codes[rows[i]]` and `points[rows[i]]`. As in gensim, two leaves with one parent share
/// their array of points.
#[pyfunction]
pub fn set_huffman_paths(
    counts: PyReadonlyArray1<u64>,
    rows: PyReadonlyArray1<i64>,
    codes: &Bound<PyAny>,
    points: &Bound<PyAny>,
) -> PyResult<usize> {
    let _guard = ShutdownGuard::new();
    let (py, counts, mut depth) = (codes.py(), counts.as_slice()?, 0);
    let tree = py.detach(|| HuffmanTree::new(counts)).map_err(exception)?;
    let paths = tree.offsets.array_windows().map(|&[start, end]| start as usize..end as usize);
    // For each node, the points of its children, once one of them has been a leaf.
    let mut shared = vec![None; counts.len()];
    for (leaf, (path, &row)) in paths.zip(rows.as_slice()?).enumerate() {
        depth = depth.max(path.len());
        codes.set_item(row, PyArray1::from_slice(py, &tree.bits[path.clone()]))?;
        let nodes = &tree.nodes[path];
        let parent = nodes.last().map_or(0, |&node| node as usize);
        points.set_item(
            row,
            &*shared[parent].get_or_insert_with(|| PyArray1::from_slice(py, nodes)),
        )?;
        pause(py, leaf)?;
    }
    Ok(depth)
}
