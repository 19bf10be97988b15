//! The sysfs parsers, against the same grammars written with the standard library.

#![no_main]

use libfuzzer_sys::fuzz_target;
use umad_sys::sysfs;

fn digits(text: &str, radix: u32) -> Option<u32> {
    u32::from_str_radix(text, radix)
        .ok()
        .filter(|_| !text.starts_with('+'))
}

fn number(text: &str) -> Option<u32> {
    text.strip_prefix("0x")
        .map_or_else(|| digits(text, 10), |hex| digits(hex, 16))
}

fn hex_groups(text: &str, count: usize) -> Option<u128> {
    let groups: Vec<_> = text.split(':').collect();
    let fits = |group: &&str| group.len() == 4 && digits(group, 16).is_some();
    let is_whole = groups.len() == count && groups.iter().all(fits);
    u128::from_str_radix(&groups.concat(), 16)
        .ok()
        .filter(|_| is_whole)
}

fuzz_target!(|value: &[u8]| {
    let text = String::from_utf8_lossy(value);
    let text = text.trim_matches(|c: char| c.is_ascii_whitespace());
    let halves = text.split_once(':');
    let before_colon = halves.and_then(|(first, _)| digits(first, 10));
    let after_colon = halves.and_then(|(_, second)| digits(second, 10));

    assert_eq!(String::from_utf8_lossy(sysfs::text(value)), text);
    assert_eq!(sysfs::number(value), number(text));
    assert_eq!(
        sysfs::state(value).map(u32::from),
        before_colon.filter(|&state| state < 256)
    );
    assert_eq!(sysfs::device_number(value), before_colon.zip(after_colon));
    assert_eq!(sysfs::guid(value).map(u128::from), hex_groups(text, 4));
    assert_eq!(sysfs::gid(value), hex_groups(text, 8));
});
