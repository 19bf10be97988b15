//! Every layout against a bit-at-a-time reference, with neighbouring bits preserved.

#![no_main]

#[path = "../../mad-core/tests/codec/properties/layouts.rs"]
mod property;

libfuzzer_sys::fuzz_target!(|input: &[u8]| property::check(input));
