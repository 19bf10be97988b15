//! Sorting, by a Shell sort: the standard library's sorts are several kilobytes each.

/// Sorts `items` so that none `precedes` an earlier one. Equal items may change places.
pub(crate) fn sort<T>(items: &mut [T], precedes: impl Fn(&T, &T) -> bool) {
    let mut stride = items.len();
    while stride > 1 {
        stride = (stride * 5 / 11).max(1);
        for mut at in stride..items.len() {
            while at >= stride && precedes(&items[at], &items[at - stride]) {
                items.swap(at, at - stride);
                at -= stride;
            }
        }
    }
}
