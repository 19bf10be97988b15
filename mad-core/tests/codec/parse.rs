//! Addresses from text.

use mad_core::ParseError;
use mad_core::route::{Path, Route};
use mad_core::types::{Gid, Guid, Lid};

#[test]
fn each_address_reads_back_what_it_displays() {
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..2000 {
        let bits = random.u128(..).unbounded_shr(random.u32(..=128)) << random.u32(..128);
        let (gid, guid, lid) = (Gid::from_bits(bits), Guid(bits as u64), Lid(bits as u16));
        let hops: Vec<u8> = (0..random.u8(..64)).map(|_| random.u8(1..255)).collect();
        let path = Path::new(&hops).unwrap();
        assert_eq!(gid.to_string().parse(), Ok(gid));
        assert_eq!(guid.to_string().parse(), Ok(guid));
        assert_eq!(lid.to_string().parse(), Ok(lid));
        assert_eq!(path.to_string().parse(), Ok(path));
        assert_eq!(path.to_string().parse(), Ok(Route::Directed(path)));
    }
}

#[test]
fn every_spelling_of_a_guid_gives_the_same_value() {
    let spellings = [
        "0x2c90300002001",
        "0X0002C90300002001\r",
        "0002c90300002001",
        "783964675514369",
        "0002:c903:0000:2001",
        "00:02:c9:03:00:00:20:01",
        "H-0002c90300002001",
        "fe80::2:c903:0:2001",
        "::2:c903:0:2001",
        "fe80:0000:0000:0000:0002:c903:0000:2001",
        "fe80:0:0:0:2:c903::2001",
    ];
    for spelling in spellings {
        assert_eq!(
            spelling.parse(),
            Ok(Guid(0x0002_c903_0000_2001)),
            "{spelling}"
        );
    }
}

#[test]
fn a_near_miss_is_no_guid() {
    let misses = " 0x 0x2zz 0x2@ +7 0x10002c90300002001 2c90300002001 002000300002001 2:c903:0:2001 fe80:: : :: :::1 1::2::3 :1:2:3:4:5:6:7 1:2:3:4::5:6:7:8 fe80::12345";
    for miss in misses.split(' ') {
        assert_eq!(miss.parse::<Guid>(), Err(ParseError::Guid), "{miss}");
    }
}

#[test]
fn a_route_is_a_ports_lid_or_a_path() {
    let path = |hops| Ok(Route::Directed(Path::new(hops).unwrap()));
    let too_long = format!("0{}", ",1".repeat(64));
    for (text, expected) in [
        (" 38\r\n", Ok(Route::Lid(Lid(38)))),
        ("0x0026", Ok(Route::Lid(Lid(38)))),
        ("0", Ok(Route::LOCAL)),
        ("0, 1, 0x10", path(&[1, 16])),
        // As sysfs shows a port that has no LID, which must not turn into the local port.
        ("0x0", Err(ParseError::Lid)),
        ("49152", Err(ParseError::Lid)),
        ("65574", Err(ParseError::Lid)),
        ("-1", Err(ParseError::Lid)),
        ("", Err(ParseError::Lid)),
        ("010", Err(ParseError::Octal)),
        ("0,010", Err(ParseError::Octal)),
        ("1,3", Err(ParseError::Path)),
        ("0,", Err(ParseError::Path)),
        ("0,0", Err(ParseError::Path)),
        ("0,255", Err(ParseError::Path)),
        ("0,257", Err(ParseError::Path)),
        (&too_long, Err(ParseError::TooManyHops)),
    ] {
        assert_eq!(text.parse(), expected, "{text}");
    }
    assert_eq!("fe80::1::2".parse::<Gid>(), Err(ParseError::Gid));
}
