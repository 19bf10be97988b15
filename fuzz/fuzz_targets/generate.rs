//! Every generated MAD decodes to its layout, and with one byte damaged is still judged truly.

#![no_main]

#[path = "../../mad-core/tests/codec/properties/decode.rs"]
mod decode;
#[path = "../../mad-core/tests/codec/properties/generate.rs"]
mod property;

libfuzzer_sys::fuzz_target!(|input: &[u8]| property::check(input));
