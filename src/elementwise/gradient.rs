//! The gradients of c = a / b, which are added to da and db.

use super::operation::{BothGradients, DivisorGradient};
use super::{Broadcast, Divide, apply, run, vector_gradient};
use crate::runtime::Result;
use crate::tensor::{Tensor, TensorMut};

/// All tensors have equally many elements, but for `b` and `db` if they are vectors along `axis` of
/// the others. `da` and `db` are the same view, or apart.
pub fn divide_backward(
    [dc, a, b]: [Tensor; 3],
    da: Option<TensorMut>,
    db: Option<TensorMut>,
    axis: Option<usize>,
) -> Result<()> {
    if dc.layout.count() == 0 {
        return Ok(());
    }
    let axis = axis.filter(|_| b.layout.count() < dc.layout.count());
    let broadcast = axis.map_or(Broadcast::Flat, Broadcast::AlongAxis);
    let add_to_da =
        |dc, b| da.map_or(Ok(()), |da| apply(Divide { alpha: 1.0 }, dc, b, da, broadcast));
    let Some(db) = db else { return add_to_da(dc, b) };

    if let Some(axis) = axis {
        // db comes first, while da has yet to overwrite an input. If db would, it goes through a
        // copy.
        if ![dc, a, b].iter().any(|input| input.may_overlap(db)) {
            vector_gradient::add([dc, a, b], db, axis)?;
            return add_to_da(dc, b);
        }
        let mut db_spare = None;
        let sums = db.read_only().copy_to(&mut db_spare)?;
        vector_gradient::add([dc, a, b], sums, axis)?;
        return add_to_da(dc, b).map(|()| db.assign(sums.read_only()));
    }
    let (mut dc_spare, mut a_spare, mut b_spare) = (None, None, None);
    let outputs = [da.unwrap_or(db), db];
    let inputs = [
        dc.apart_from(&outputs, &mut dc_spare)?,
        a.apart_from(&outputs, &mut a_spare)?,
        b.apart_from(&outputs, &mut b_spare)?,
    ];
    if outputs[0].read_only().is_view_of(db) {
        run::<1, 3, 4>(DivisorGradient { with_a: da.is_some() }, [db], inputs)
    } else {
        run::<2, 3, 5>(BothGradients, outputs, inputs)
    }
}
