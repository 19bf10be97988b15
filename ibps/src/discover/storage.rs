//! Tables on the heap, which cost only what the fabric fills.

use mad_core::walk::Table;

/// Over 40 ports for each LID of a subnet. It bounds the memory that a faulty fabric can take.
const MAX_ROWS: usize = 1 << 21;

pub(super) struct Rows<T>(pub(super) Vec<T>);

impl<T> Table<T> for Rows<T> {
    fn rows(&self) -> &[T] {
        &self.0
    }

    fn rows_mut(&mut self) -> &mut [T] {
        &mut self.0
    }

    fn push_row(&mut self, row: T) -> bool {
        let fits = self.0.len() < MAX_ROWS && self.0.try_reserve(1).is_ok();
        if fits {
            self.0.push(row);
        }
        fits
    }

    fn keep_rows(&mut self, count: usize) {
        self.0.truncate(count);
    }
}
