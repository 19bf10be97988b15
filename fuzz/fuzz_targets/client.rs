//! The client ends whatever arrives, sends a Set once, and returns only what a reply held.

#![no_main]

#[path = "../../mad-core/tests/codec/properties/client.rs"]
mod property;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    property::succeeds(input);
});
