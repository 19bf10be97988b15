//! An address means what a plain reading with the standard library gives, or is refused.

use std::net::Ipv6Addr;

use mad_core::route::{Path, Route};
use mad_core::types::{Guid, Lid};

fn digits(text: &str, radix: u32) -> Option<u64> {
    let value = u64::from_str_radix(text, radix).ok();
    value.filter(|_| !text.starts_with('+'))
}

fn number(text: &str) -> Option<u64> {
    let text = text.trim_ascii();
    match text.strip_prefix("0x") {
        Some(hex) => digits(hex, 16),
        None => digits(text, 10),
    }
}

fn guid(text: &str) -> Option<u64> {
    let lengths = Vec::from_iter(text.split(':').map(str::len));
    match text.as_bytes() {
        _ if lengths == [2; 8] || lengths == [4; 4] => digits(&text.replace(':', ""), 16),
        _ if lengths.len() > 1 => Some(text.parse::<Ipv6Addr>().ok()?.to_bits() as u64),
        [b'0', b'x', ..] => number(text),
        [b's' | b'h' | b'r', b'-', ..] => digits(&text[2..], 16),
        _ => digits(text, if text.len() == 16 { 16 } else { 10 }),
    }
}

pub(crate) fn check(bytes: &[u8]) {
    let text = String::from_utf8_lossy(bytes.trim_ascii()).to_ascii_lowercase();
    let (lid, path) = (Lid::from_ascii(bytes), Path::from_ascii(bytes));
    if let Ok(read) = Guid::from_ascii(bytes) {
        assert_eq!(Some(read.0), guid(&text), "{text:?}");
    }
    if let Ok(read) = lid {
        assert_eq!(Some(read.0.into()), number(&text), "{text:?}");
    }
    if let Ok(read) = path {
        let hops = [0].iter().chain(read.hops()).map(|&hop| Some(hop.into()));
        assert!(hops.eq(text.split(',').map(number)), "{text:?}");
    }
    match Route::from_ascii(bytes) {
        Ok(Route::Lid(read)) => assert!(read.is_unicast() && lid == Ok(read)),
        Ok(route) => assert_eq!(path.map(Route::Directed), Ok(route)),
        Err(_) => assert!(!lid.is_ok_and(Lid::is_unicast)),
    }
}
