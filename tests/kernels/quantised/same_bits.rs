//! A row has the same bits in any batch, with any caches and on any threads.

use lanekit::internals::force_cache_bytes;

use super::Format;
use crate::products::Operands;
use crate::support::*;

fn check_batches(sizes @ [_, _, k]: [usize; 3], batches: &[usize]) {
    let operands = Operands::seeded(sizes);
    each_backend(|_| {
        for format in Format::ALL {
            let layer = format.layer(&operands);
            let run = |x: &[f32]| layer.forward(x, None, Placement::End);
            let whole = run(&operands.a);
            for rows in batches {
                let parts = Vec::from_iter(operands.a.chunks(rows * k).flat_map(run));
                assert_same_bits(&parts, &whole, format_args!("{format:?} of {sizes:?} by {rows}"));
            }
            force_cache_bytes(TINY_CACHES);
            assert_same_bits(&run(&operands.a), &whole, format_args!("{format:?}, tiny caches"));
            force_cache_bytes([0; 3]);
        }
    });
}

#[test]
fn in_any_batch() {
    check_batches([23, 85, 200], &[1, 2, 3, 4, 5, 6, 7, 13]);
    check_batches([200, 17, 33], &[1, 193]);
    check_batches([200, 17, 385], &[1, 193]);
    check_batches([9, 18, 6200], &[1, 4]);
}

#[test]
fn on_any_threads() {
    each_backend(|_| {
        for sizes in [[1, 1300, 40], [5, 133, 170], [70, 17, 33], [70, 17, 385], [13, 18, 6200]] {
            let operands = Operands::seeded(sizes);
            for format in Format::ALL {
                let layer = format.layer(&operands);
                assert_same_when_shared(format_args!("{format:?} of {sizes:?}"), || {
                    layer.forward(&operands.a, None, Placement::End)
                });
            }
        }
    });
}

#[test]
fn in_the_slabs_and_threads_of_large_layers() {
    check_batches([130, 700, 6200], &[7]);
    each_backend(|_| {
        for sizes in [[1, 3000, 1500], [300, 600, 300]] {
            let operands = Operands::seeded(sizes);
            for format in Format::ALL {
                let layer = format.layer(&operands);
                assert_same_on_any_threads(format_args!("{format:?} of {sizes:?}"), || {
                    layer.forward(&operands.a, None, Placement::End)
                });
            }
        }
    });
}
