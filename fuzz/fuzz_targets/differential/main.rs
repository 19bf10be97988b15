//! mad-core against another codec: both read every field of any bytes alike, and write it alike.
//!
//! The bytes are raw, and not a valid MAD. With its reserved bits zero, a mask that is too wide would
//! read the right value, and a setter that wipes them would change nothing.
//!
//! To test your own codec, copy this folder, and replace `libibmad.rs` with a [`Codec`] of yours.
//! The codec's known faults are excused, but for those in the layout that `UNEXCUSED` in the
//! environment names. `PLANTED` names a bug of `planted.rs` to add.

#![no_main]

mod libibmad;
mod planted;

use std::{env, sync::LazyLock};

use mad_core::layout::{FieldInfo, LAYOUTS, LayoutInfo};
use planted::Planted;

static THEIRS: LazyLock<Box<dyn Codec>> = LazyLock::new(|| Box::new(libibmad::Libibmad::new()));

static UNEXCUSED: LazyLock<String> = LazyLock::new(|| env::var("UNEXCUSED").unwrap_or_default());

static PLANTED: LazyLock<String> = LazyLock::new(|| env::var("PLANTED").unwrap_or_default());

/// The codec under test.
trait Codec: Send + Sync {
    /// The fields of `layout` that the codec knows. `madump layouts` lists mad-core's names.
    fn fields(&self, layout: &LayoutInfo) -> Vec<&dyn TheirField>;
}

/// One field, as the codec under test sees it. `bytes` are those of the field's layout.
trait TheirField {
    /// mad-core's description of the same field.
    fn ours(&self) -> FieldInfo;

    /// Whether the codec is known to get this field wrong.
    fn is_known_fault(&self) -> bool;

    /// Reads element `index`, which is 0 unless the field is an array.
    fn read(&self, bytes: &[u8], index: usize) -> u128;

    /// Writes element `index`. The value fits the field.
    fn write(&self, bytes: &mut [u8], index: usize, value: u128);
}

// The input is a layout, an array index, a value to write, and then the layout's bytes. Those are
// repeated to fill it, so that a short input reaches every field.
libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Some(([layout, index, value @ ..], rest)) = input.split_first_chunk::<18>() else {
        return;
    };
    let (layout, value) = (
        LAYOUTS[usize::from(*layout) % LAYOUTS.len()],
        u128::from_le_bytes(*value),
    );
    let mut bytes = Vec::from_iter(rest.iter().copied().cycle().take(layout.size()));
    bytes.resize(layout.size(), 0);
    for field in THEIRS.fields(layout) {
        if !field.is_known_fault() || *UNEXCUSED == layout.name() {
            let index = usize::from(*index) % field.ours().count();
            compare(
                layout,
                &Planted::new(layout, field, &PLANTED),
                &bytes,
                index,
                value,
            );
        }
    }
});

fn compare(layout: &LayoutInfo, theirs: &dyn TheirField, bytes: &[u8], index: usize, value: u128) {
    let (ours, layout) = (theirs.ours(), layout.name());
    let name = ours.name();
    let compare_reads = |bytes: &[u8]| {
        let (our_value, their_value) = (
            ours.read_element(bytes, index).unwrap(),
            theirs.read(bytes, index),
        );
        assert!(
            our_value == their_value,
            "{layout}.{name}[{index}] differs: mad-core reads {our_value:#x}, and they {their_value:#x}, in {bytes:02x?}"
        );
    };
    compare_reads(bytes);

    let value = value & (u128::MAX >> (128 - ours.width()));
    let (mut our_bytes, mut their_bytes) = (bytes.to_vec(), bytes.to_vec());
    ours.write_element(&mut our_bytes, index, value).unwrap();
    theirs.write(&mut their_bytes, index, value);
    assert!(
        our_bytes == their_bytes,
        "{layout}.{name}[{index}] differs: given {value:#x}, mad-core writes {our_bytes:02x?}, and they {their_bytes:02x?}"
    );
    compare_reads(&our_bytes);
}
