//! `lk_rotary` and its tables.

use lanekit::ffi::attention::*;
use lanekit::ffi::lanekit::*;
use proptest::prelude::*;
use proptest::sample::select;

use super::seeded_f32;
use crate::support::tensor::*;
use crate::support::*;

pub const LAYOUTS: [LkRotaryLayout; 2] = [LK_ROTARY_HALVES, LK_ROTARY_INTERLEAVED];

/// The tensors are x, cos, sin and the output.
pub fn status(tensors: [&Strided; 4], layout: LkRotaryLayout) -> LkStatus {
    let [x, cos, sin, out] = tensors.map(Strided::descriptor);
    unsafe { lk_rotary(&x, &cos, &sin, layout, &out) }
}

pub fn fill_tables(base: f64, first_position: i64, [cos, sin]: &[Strided; 2]) -> LkStatus {
    unsafe { lk_rotary_tables(base, first_position, &cos.descriptor(), &sin.descriptor()) }
}

fn expected([x, cos, sin, _]: [&Strided; 4], layout: LkRotaryLayout) -> Vec<Expected> {
    let ((&size, leading), &pairs) = (x.shape().split_last().unwrap(), cos.shape().last().unwrap());
    let [cos, sin] = [cos, sin].map(|it| it.broadcast_to(&[leading, &[pairs]].concat()).values());
    let (x, size, pairs) = (x.values(), size as usize, pairs as usize);
    let mut expected = Vec::from_iter(x.iter().map(|&x| Expected::Exactly(x)));
    for (index, (cos, sin)) in cos.into_iter().zip(sin).enumerate() {
        let (start, pair) = (index / pairs * size, index % pairs);
        let [a, b] = match layout {
            LK_ROTARY_HALVES => [start + pair, start + pair + pairs],
            _ => [start + 2 * pair, start + 2 * pair + 1],
        };
        let sum = |p: f64, q: f64| Expected::Near(p + q, 2.0 * U * (p.abs() + q.abs()) + 3e-45);
        (expected[a], expected[b]) = (sum(x[a] * cos, -x[b] * sin), sum(x[b] * cos, x[a] * sin));
    }
    expected
}

#[track_caller]
fn check(tensors @ [.., out]: [&Strided; 4], layout: LkRotaryLayout) {
    let expected = expected(tensors, layout);
    assert_ok(writing_only(&[out], &tensors, || status(tensors, layout)));
    assert_matches(out, &expected, format_args!("{tensors:?} in {layout:?}"));
}

#[test]
fn any_call_matches_the_model() {
    let types = prop::array::uniform4(select(&Dtype::COMPUTED_IN_F32[..]));
    let tables = (1..7usize, 0..6usize, select(vec![2, 2, 3, 8]));
    let inputs = (shapes(), types, layouts::<4>(3), tables, select(&LAYOUTS[..]));
    each_backend(|_| {
        proptest!(seeded(300), |((shape, types, layouts, tables, layout) in &inputs)| {
            let (axes, repeated, divisor) = tables;
            let mut own = shape[shape.len().saturating_sub(axes)..].to_vec();
            let (pairs, leading) = own.split_last_mut().unwrap();
            *pairs /= divisor;
            leading.iter_mut().skip(repeated).take(1).for_each(|extent| *extent = 1);
            let [x, cos, sin, out] = &[0, 1, 2, 3].map(|it| {
                let shape = if it % 3 == 0 { &shape } else { &own };
                Strided::seeded(types[it], shape, layouts[it], it as u64)
            });
            check([x, cos, sin, out], layout);
            check([out, cos, sin, out], layout);
        });
    });
}

#[test]
fn every_number_of_pairs_matches_the_model() {
    each_backend(|_| {
        for (pairs, rest) in (0..=35).flat_map(|pairs| [(pairs, 0), (pairs, 5)]).skip(1) {
            let [cos, sin] = &[1, 2].map(|seed| seeded_f32(&[3, pairs], seed));
            let [x, out] = &[3, 4].map(|seed| seeded_f32(&[2, 3, 2 * pairs + rest], seed));
            LAYOUTS.into_iter().for_each(|layout| check([x, cos, sin, out], layout));
        }
    });
}

#[test]
fn a_special_value_stays_within_its_pair() {
    let [cos, sin] = &[1, 2].map(|seed| seeded_f32(&[9], seed));
    each_backend(|_| {
        for special in [f32::NAN, f32::INFINITY, f32::MAX, 1e-44] {
            let mut values = floats(3, 21 * 21);
            values.iter_mut().step_by(22).for_each(|x| *x = special);
            for layout in LAYOUTS {
                let x = &Strided::dense(Dtype::F32, &[21, 21], &values);
                check([x, cos, sin, x], layout);
            }
        }
    });
}

#[test]
fn new_keys_go_straight_into_a_cache() {
    // The projection has a row for each token, and the cache has the tokens of each head together.
    let x = seeded_f32(&[3 * 2 * 16], 1).view(&Geometry::new(&[2, 3, 16], &[16, 32, 1], 0));
    let [cos, sin] = &[2, 3].map(|seed| seeded_f32(&[3, 8], seed));
    each_backend(|_| {
        let cache = Strided::seeded(Dtype::F16, &[2, 10, 16], Arrangement::IMPLICIT, 4);
        check([&x, cos, sin, &cache.slice(1, 5..8)], LK_ROTARY_HALVES);
    });
}

#[test]
fn the_output_may_overlap_any_input() {
    each_backend(|_| {
        for (views, &layout) in overlapping([70, 44]).iter().zip(LAYOUTS.iter().cycle()) {
            let (buffer, other) = (seeded_f32(&[room(views)], 1), &seeded_f32(&[70, 44], 2));
            let [input, out] = &views.each_ref().map(|view| buffer.view(view));
            let [shared, table] = &[input, other].map(|it| it.slice(1, 0..22));
            check([input, table, table, out], layout);
            check([other, shared, table, out], layout);
            check([other, table, shared, out], layout);
        }
    });
}

#[test]
fn threads_change_no_bit() {
    let [cos, sin] = &[1, 2].map(|seed| seeded_f32(&[50, 20], seed));
    each_backend(|_| {
        for ([from, to], &layout) in Arrangement::PAIRS.into_iter().zip(LAYOUTS.iter().cycle()) {
            let x = &Strided::seeded(Dtype::F32, &[3, 50, 44], from, 3);
            assert_same_when_shared(format_args!("{x:?}"), || {
                let out = Strided::unwritten(Dtype::F32, x.shape(), to);
                assert_ok(status([x, cos, sin, &out], layout));
                out.floats()
            });
        }
    });
}

#[test]
fn refusals() {
    let refuses = |due, words: &str, tensors: [&Strided; 4], layout| {
        assert_refuses(&tensors, due, words, || status(tensors, layout));
    };
    let invalid = |words, tensors| refuses(LK_INVALID_ARGUMENT, words, tensors, LK_ROTARY_HALVES);
    let good @ [x, cos, sin, out] = &[[2, 7], [2, 3], [2, 3], [2, 7]].map(|it| seeded_f32(&it, 1));
    let others = [&[2, 4][..], &[3, 3], &[1, 2, 3], &[]].map(|shape| seeded_f32(shape, 2));
    for other in &others {
        invalid("`cos->shape` is [", [x, other, other, out]);
        invalid("`sin->shape` is [", [x, cos, other, out]);
        invalid("`out->shape` is [", [x, cos, sin, other]);
    }
    invalid("end in a number of pairs up to 3", [x, &others[0], &others[0], out]);
    refuses(LK_INVALID_ARGUMENT, "`layout` is 2", good.each_ref(), LkRotaryLayout(2));
    for (index, name) in ["x", "cos", "sin", "out"].into_iter().enumerate() {
        let wide = Strided::seeded(Dtype::F64, good[index].shape(), Arrangement::IMPLICIT, 3);
        let mut tensors = good.each_ref();
        tensors[index] = &wide;
        refuses(LK_UNSUPPORTED, &format!("`{name}->dtype` is f64"), tensors, LK_ROTARY_HALVES);
    }
}

#[test]
fn the_tables_are_accurate_at_far_positions() {
    let cases = [(1e4, 0, 32), (1e6, 131_071, 70), (5e5, 1 << 24, 129), (1.0, -2, 1)];
    each_backend(|_| {
        for (turn, layouts) in Arrangement::PAIRS.into_iter().enumerate() {
            for (base, first, pairs) in cases {
                let dtype = |table: usize| Dtype::COMPUTED_IN_F32[(turn + table) % 3];
                let tables =
                    [0, 1].map(|it| Strided::unwritten(dtype(it), &[3, pairs], layouts[it]));
                let both = tables.each_ref();
                assert_ok(writing_only(&both, &both, || fill_tables(base, first, &tables)));
                for (table, function) in tables.iter().zip([f64::cos, f64::sin]) {
                    let element = |index: i64| {
                        let exponent = -((index % pairs) as f64) / pairs as f64;
                        let angle = (first + index / pairs) as f64 * base.powf(exponent);
                        let want = function(angle);
                        Expected::Near(want, U * want.abs() + 4.0 * f64::EPSILON * angle.abs())
                    };
                    let expected = Vec::from_iter((0..3 * pairs).map(element));
                    assert_matches(table, &expected, format_args!("{table:?} from {first}"));
                }
            }
        }
    });
}

#[test]
fn a_row_of_the_tables_depends_only_on_its_position() {
    let rows = |first, count| {
        let tables = [1, 2].map(|seed| seeded_f32(&[count, 24], seed));
        assert_ok(fill_tables(1e4, first, &tables));
        tables
    };
    let whole = rows(1000, 40);
    for row in 0..40 {
        let want = whole.each_ref().map(|table| table.slice(0, row..row + 1).bits());
        assert_eq!(rows(1000 + row, 1).map(|table| table.bits()), want);
    }
}

#[test]
fn refusals_of_the_tables() {
    let refuses = |due, words, base, tables: [Strided; 2]| {
        assert_refuses(&tables.each_ref(), due, words, || fill_tables(base, 0, &tables));
    };
    let of_shapes = |shapes: [&[i64]; 2]| shapes.map(|shape| seeded_f32(shape, 1));
    for base in [0.5, -1e4, f64::NAN, f64::INFINITY] {
        refuses(LK_INVALID_ARGUMENT, "`base` is ", base, of_shapes([&[2, 3]; 2]));
    }
    refuses(LK_INVALID_ARGUMENT, "`cos->shape` is [3]", 1e4, of_shapes([&[3]; 2]));
    refuses(LK_INVALID_ARGUMENT, "`sin->shape` is [3, 2]", 1e4, of_shapes([&[2, 3], &[3, 2]]));
    let types = [Dtype::F32, Dtype::F64];
    let tables = types.map(|it| Strided::unwritten(it, &[2, 3], Arrangement::IMPLICIT));
    refuses(LK_UNSUPPORTED, "`sin->dtype` is f64", 1e4, tables);
    for shape in [[0, 3], [3, 0]] {
        assert_ok(fill_tables(1e4, 0, &of_shapes([&shape; 2])));
    }
}
