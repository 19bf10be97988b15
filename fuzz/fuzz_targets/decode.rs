//! Whole MADs and SA tables: whatever the decoder says of the bytes is true of them.

#![no_main]

#[path = "../../mad-core/tests/codec/properties/decode.rs"]
mod property;

libfuzzer_sys::fuzz_target!(|input: &[u8]| property::check(input));
