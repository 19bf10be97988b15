//! SA tables through RMPP, over a link that loses, repeats and corrupts packets.

#![no_main]

#[path = "../../mad-core/tests/codec/properties/transfer.rs"]
mod property;

libfuzzer_sys::fuzz_target!(|input: &[u8]| property::check(input));
