//! An address means what a plain reading with the standard library gives, or is refused.

#![no_main]

#[path = "../../mad-core/tests/codec/properties/address.rs"]
mod property;

libfuzzer_sys::fuzz_target!(|input: &[u8]| property::check(input));
