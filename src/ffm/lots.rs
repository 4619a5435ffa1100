//! Random shares of a set of examples, such as a fold or those that are held out.
//!
//! Each example draws a *lot*, which is a 32-bit number, and a share is an interval of lots. So a
//! share takes no memory, and can be picked from a set that is never in memory all at once.

use std::iter::zip;

/// The folds of a cross-validation.
pub const FOLDS: u64 = 5;
/// The lots are cut into this many equal strata.
const STRATA: usize = 20;
/// One more than the greatest lot.
const END: u64 = 1 << 32;

/// Draws a lot for each example that has a class, which is 0 or 1.
///
/// Each run of a class's examples takes one lot from each stratum, in a random order. So every share
/// has the classes in about the proportions of the whole, and follows no period of the examples.
pub fn draw_lots(seed: u64, classes: impl Iterator<Item = Option<usize>>, lots: &mut [u32]) {
    let mut random = fastrand::Rng::with_seed(seed);
    let (mut strata, mut drawn) =
        ([std::array::from_fn::<u64, STRATA, _>(|it| it as u64); 2], [0; 2]);
    for (lot, class) in zip(lots, classes) {
        let Some(class) = class else { continue };
        if drawn[class] == 0 {
            random.shuffle(&mut strata[class]);
        }
        let stratum = strata[class][drawn[class]];
        *lot = ((stratum * END + u64::from(random.u32(..))) / STRATA as u64) as u32;
        drawn[class] = (drawn[class] + 1) % STRATA;
    }
}

/// The lots of an interval, but for those of a gap. Each has its start and its end.
#[derive(Clone, Copy)]
pub struct Share {
    interval: [u64; 2],
    gap: [u64; 2],
}

impl Share {
    pub const ALL: Self = Self { interval: [0, END], gap: [0, 0] };

    #[inline]
    pub fn contains(self, lot: u32) -> bool {
        let is_in = |[start, end]: [u64; 2]| (start..end).contains(&lot.into());
        is_in(self.interval) && !is_in(self.gap)
    }

    /// About how many of `count` examples it has.
    pub fn of(self, count: usize) -> usize {
        let [start, end] = self.interval;
        let [gap_start, gap_end] = self.gap.map(|lot| lot.clamp(start, end));
        (count as u128 * u128::from(end - start - (gap_end - gap_start)) / u128::from(END)) as usize
    }

    /// That fraction of its interval, and the rest.
    pub fn split(self, fraction: f64) -> [Self; 2] {
        let [start, end] = self.interval;
        let cut = start + ((end - start) as f64 * fraction) as u64;
        [[start, cut], [cut, end]].map(|interval| Self { interval, ..self })
    }

    /// One of [`FOLDS`] equal parts of a share without a gap, and all the others.
    pub fn fold(self, fold: u64) -> [Self; 2] {
        let [start, end] = self.interval;
        let own = [fold, fold + 1].map(|fold| start + (end - start) * fold / FOLDS);
        [Self { interval: own, ..self }, Self { gap: own, ..self }]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_share_follows_a_period_of_the_examples() {
        let mut lots = [0; 14 * 400];
        draw_lots(1, std::iter::repeat(Some(0)), &mut lots);
        let held_out = Share::ALL.split(0.1)[0];
        for (period, phase) in (1..=400).flat_map(|it| (0..it).map(move |phase| (it, phase))) {
            let own = lots[phase..].iter().step_by(period).take(14);
            assert!(own.filter(|&&lot| held_out.contains(lot)).count() <= 10, "{period}");
        }
    }

    #[test]
    fn the_folds_of_a_share_divide_it_and_each_class_evenly() {
        let (class_of, mut lots) = (|example: usize| usize::from(example % 10 == 3), [0; 10_000]);
        draw_lots(1, (0..lots.len()).map(|example| Some(class_of(example))), &mut lots);
        let [held_out, rest] = Share::ALL.split(0.25);
        let folds = [0, 1, 2, 3, 4].map(|fold| rest.fold(fold));
        for lot in lots.into_iter().chain([0, (1 << 30) - 1, 1 << 30, u32::MAX]) {
            assert_ne!(held_out.contains(lot), rest.contains(lot));
            let counts =
                [0, 1].map(|it| folds.iter().filter(|fold| fold[it].contains(lot)).count());
            assert_eq!(counts, if rest.contains(lot) { [1, 4] } else { [0, 0] });
        }
        for (share, percent) in [(held_out, 25), (folds[2][0], 15), (folds[2][1], 60)] {
            assert!(share.of(lots.len()).abs_diff(100 * percent) <= 1);
            let mut by_class = [0usize; 2];
            for example in (0..lots.len()).filter(|&it| share.contains(lots[it])) {
                by_class[class_of(example)] += 1;
            }
            let errors = [by_class[0].abs_diff(90 * percent), by_class[1].abs_diff(10 * percent)];
            assert!(errors.iter().all(|&error| error <= 5), "{by_class:?}");
        }
    }
}
