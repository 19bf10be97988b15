//! The storage that a caller lends to a walk.

/// A list that grows at its end: a `heapless::Vec`, or a wrapper around anything like one.
///
/// A walk touches only the rows that it has pushed.
pub trait Table<T> {
    /// The rows so far.
    fn rows(&self) -> &[T];

    /// The same rows, to change.
    fn rows_mut(&mut self) -> &mut [T];

    /// Appends a row, or returns false if there is no room.
    fn push_row(&mut self, row: T) -> bool;

    /// Keeps only the first `count` rows.
    fn keep_rows(&mut self, count: usize);
}

impl<T, const N: usize> Table<T> for heapless::Vec<T, N> {
    fn rows(&self) -> &[T] {
        self
    }

    fn rows_mut(&mut self) -> &mut [T] {
        self
    }

    fn push_row(&mut self, row: T) -> bool {
        self.push(row).is_ok()
    }

    fn keep_rows(&mut self, count: usize) {
        self.truncate(count);
    }
}
