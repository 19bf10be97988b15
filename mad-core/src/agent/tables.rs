//! Tables that SMPs read and write 64 bytes at a time.

use super::INVALID;
use crate::{layout::copy, smp::DATA_SIZE, types::Status};

/// Reads a block of a table that is kept as its wire bytes. Entries past the table's end read as 0.
///
/// # Errors
/// [`INVALID`] if the table ends before the block begins.
pub fn get_block(table: &[u8], block: u16, data: &mut [u8; DATA_SIZE]) -> Result<(), Status> {
    let entries = table.get(start(table, block)?..).unwrap_or_default();
    *data = [0; DATA_SIZE];
    copy(data, entries);
    Ok(())
}

/// Writes a block of such a table. Entries past the table's end are ignored.
///
/// # Errors
/// [`INVALID`] if the table ends before the block begins.
pub fn set_block(table: &mut [u8], block: u16, data: &[u8; DATA_SIZE]) -> Result<(), Status> {
    let start = start(table, block)?;
    copy(table.get_mut(start..).unwrap_or_default(), data);
    Ok(())
}

fn start(table: &[u8], block: u16) -> Result<usize, Status> {
    let start = usize::from(block).saturating_mul(DATA_SIZE);
    (start < table.len()).then_some(start).ok_or(INVALID)
}
