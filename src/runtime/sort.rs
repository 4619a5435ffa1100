//! Sorts that keep within a call's small stack, and the library's size.

/// A stable sort for a few items. The standard one takes 5 to 13 KB of code for each kind of key.
pub fn sort_few_by_key<T, K: Ord>(items: &mut [T], key: impl Fn(&T) -> K) {
    for last in 1..items.len() {
        let mut at = last;
        while at > 0 && key(&items[at]) < key(&items[at - 1]) {
            items.swap(at, at - 1);
            at -= 1;
        }
    }
}

/// [`slice::sort_unstable_by_key`] for items of about 16 bytes.
///
/// For those, the standard sort takes nearly a kilobyte of stack at each level of its recursion. So
/// it only gets short pieces, which are cut at medians. Finding a median takes no recursion.
pub fn sort_by_key<T, K: Ord>(items: &mut [T], key: impl Fn(&T) -> K + Copy) {
    #[inline(never)]
    fn sort_short<T, K: Ord>(items: &mut [T], key: impl Fn(&T) -> K) {
        items.sort_unstable_by_key(key);
    }

    #[inline(never)]
    fn halve<T, K: Ord>(items: &mut [T], key: impl Fn(&T) -> K) -> [&mut [T]; 2] {
        let (lower, _, upper) = items.select_nth_unstable_by_key(items.len() / 2, key);
        [lower, upper]
    }

    if items.len() <= 64 {
        return sort_short(items, key);
    }
    for half in halve(items, key) {
        sort_by_key(half, key);
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn any_length_is_sorted() {
        let mut random = fastrand::Rng::with_seed(1);
        for len in (0..300).chain([10_000]) {
            let mut items = Vec::from_iter((0..len).map(|_| random.u32(..500)));
            let mut expected = items.clone();
            expected.sort();
            super::sort_by_key(&mut items, |&item| item);
            assert_eq!(items, expected);
        }
    }
}
