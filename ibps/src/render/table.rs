//! Cells and rows that fit a console.

use mad_core::types::PhysicalState;

use crate::base::facts::Facts;
use crate::base::names::{physical_name, state_name, states};
use crate::base::text::{Text, text};

pub(super) const SCREEN: usize = 80;

/// Cuts the middle out of a cell that is too wide. Its end, with the port's number, must stay.
///
/// Bytes are counted, and no character is wider than its bytes.
pub(super) fn fit(cell: Text, width: usize) -> Text {
    if cell.len() <= width {
        return cell;
    }
    let tail_length = (width / 2).min(20);
    let head = (0..=width.saturating_sub(tail_length + 3))
        .rev()
        .find_map(|end| cell.get(..end));
    let tail = (cell.len() - tail_length..cell.len()).find_map(|start| cell.get(start..));
    text!(
        "{}...{}",
        head.unwrap_or_default(),
        tail.unwrap_or_default()
    )
}

/// Appends a cell to a row, and fills the row up to the next column.
pub(super) fn add_cell(row: Text, cell: Option<Text>, width: usize) -> Text {
    let end = row.len() + width;
    text!("{}{}  ", row, cell.unwrap_or_else(|| text!("-"))).padded(end + 2, ' ')
}

/// The width of [`short_states`].
pub(super) const STATES: usize = 18;

/// Both states, with the long names of training cut to fit a column.
pub(super) fn short_states(facts: &Facts) -> Text {
    match facts.physical {
        Some(PhysicalState::TRAINING) => text!("{}, Training", state_name(facts.state)),
        Some(PhysicalState::ERROR_RECOVERY) => text!("{}, Recovery", state_name(facts.state)),
        _ => states(facts),
    }
}

/// The logical state of a link that is up, and otherwise the physical one.
pub(super) fn one_word_state(facts: &Facts) -> &'static str {
    match facts.physical {
        Some(PhysicalState::LINK_UP) => state_name(facts.state),
        Some(PhysicalState::TRAINING) => "Training",
        Some(PhysicalState::ERROR_RECOVERY) => "Recovery",
        state => physical_name(state),
    }
}
