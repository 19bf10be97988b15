//! Against Wireshark's dissector, which also has to recognise each layout by our attribute id.

use std::{fs, path::PathBuf, process::Command};

use fastrand::Rng;
use mad_core::{
    layout::LayoutInfo,
    mad::{AttributeId, MgmtClass},
    notice::Trap,
    rmpp::Receiver,
    sa::{self, NodeRecord, Query, SaHeader},
    smp,
};

use crate::{
    fields::{big_endian, from_hex, layout, random_mad},
    probe::{scratch, stdout_of},
    table::{Row, TSHARK, assert_none, rows},
};

const ROUNDS: usize = 24;

/// A capture file of MADs as they are on a link, each in an ERF record.
pub(crate) fn capture(name: &str, mads: &[[u8; 256]]) -> PathBuf {
    const ERF: u32 = 197;
    const ERF_INFINIBAND: u8 = 21;
    let mut file = [0xa1b2_c3d4, 0x0004_0002, 0, 0, 0xffff, ERF]
        .map(u32::to_le_bytes)
        .concat();
    for mad in mads {
        let (lane, queue_pair) = if mad[1] & 0x7f == 1 {
            (0xf0, 0)
        } else {
            (0, 1)
        };
        let local_route = [lane, 2, 0, 1, 0, 72, 0, 2];
        let transport = [
            0x64, 0, 0xff, 0xff, 0, 0, 0, queue_pair, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, queue_pair,
        ];
        let packet = [&local_route[..], &transport, mad, &[0; 6]].concat();
        let (wire, record) = (packet.len() as u16, packet.len() as u16 + 16);
        file.extend(
            [0, 0, record.into(), record.into(), 0, 0]
                .map(u32::to_le_bytes)
                .concat(),
        );
        file.extend(
            [
                [ERF_INFINIBAND, 4],
                record.to_be_bytes(),
                [0, 0],
                wire.to_be_bytes(),
            ]
            .concat(),
        );
        file.extend(packet);
    }
    let path = scratch(&format!("{name}.pcap"));
    fs::write(&path, file).unwrap();
    path
}

/// A field as tshark shows it.
struct Shown {
    name: String,
    text: String,
    raw: String,
}

fn dissect(name: &str, mads: &[[u8; 256]]) -> Vec<Vec<Shown>> {
    let pdml = stdout_of(
        Command::new("tshark")
            .args(["-n", "-Tpdml", "-r"])
            .arg(capture(name, mads)),
    );
    let attribute = |line: &str, key: &str| {
        Some(
            line.split_once(&format!(" {key}=\""))?
                .1
                .split_once('"')?
                .0
                .to_owned(),
        )
    };
    let field = |line: &str| {
        Some(Shown {
            name: attribute(line, "name")?
                .trim_start_matches("infiniband.")
                .to_owned(),
            text: attribute(line, "show").unwrap_or_default(),
            raw: attribute(line, "value").unwrap_or_default(),
        })
    };
    let packets: Vec<Vec<Shown>> = pdml
        .split("<packet>")
        .skip(1)
        .map(|packet| packet.split('<').filter_map(field).collect())
        .collect();
    assert_eq!(packets.len(), mads.len());
    packets
}

/// The values of the fields with these names, as elements of `width` bits.
fn values(packet: &[Shown], names: &str, width: usize) -> Vec<u128> {
    let mut values = Vec::new();
    for field in packet
        .iter()
        .filter(|field| names.split(' ').any(|name| name == field.name))
    {
        let number = field
            .text
            .strip_prefix("0x")
            .map_or_else(|| field.text.parse(), |hex| u128::from_str_radix(hex, 16));
        match number {
            Ok(number) if field.raw.len() <= 16 => values.push(number),
            _ => values.extend(
                from_hex(&field.raw)
                    .chunks(width.div_ceil(8))
                    .map(big_endian),
            ),
        }
    }
    values
}

/// A random MAD that our decoder takes to hold `layout`, and the layout's offset in it.
fn carrier(layout: &LayoutInfo, rng: &mut Rng) -> ([u8; 256], usize) {
    let is_it =
        |found: Option<&LayoutInfo>| found.is_some_and(|found| found.name() == layout.name());
    let smp_id =
        (0..256).find(|&id| is_it(smp::Attribute::decode(AttributeId(id), 0, &[0; 64]).layout()));
    let sa_id = (0..256).find(|&id| {
        is_it(
            sa::Attribute::decode(AttributeId(id), &[0; 200])
                .unwrap()
                .layout(),
        )
    });
    let trap =
        (0..300).find(|&number| is_it(Trap::decode(number, &[0; 54]).map(|trap| trap.layout())));
    let (class, id, start) = match (layout.name(), smp_id, sa_id) {
        _ if layout.class() == Some(MgmtClass::PERF) => {
            (0x04, layout.attribute_id().map(|id| id.0), 64)
        }
        (_, Some(id), _) => (0x01, Some(id), 64),
        (_, _, Some(id)) => (0x03, Some(id), 56),
        _ if trap.is_some() => (0x01, Some(smp::id::NOTICE.0), 74),
        ("SMPDirectedRoute", ..) => (0x81, None, 0),
        ("RMPPHeader" | "SAHeader", ..) => (0x03, None, 0),
        _ => (0x01, None, 0),
    };
    let mut mad = random_mad(rng);
    mad[1] = class;
    if let Some(id) = id {
        mad[16..18].copy_from_slice(&id.to_be_bytes());
    }
    if let Some(number) = trap {
        mad[68..70].copy_from_slice(&number.to_be_bytes());
    }
    if class == 0x03 {
        mad[25] = u8::from(layout.name() == "RMPPHeader");
    }
    if layout.name() == "MultiPathRecord" {
        // More GIDs than a MAD holds would make it malformed.
        (mad[71], mad[72]) = (mad[71] % 6, mad[72] % 6);
    }
    (mad, start)
}

#[test]
fn every_field_is_read_alike() {
    let rows = rows(TSHARK);
    let sections: Vec<&[Row]> = rows
        .chunk_by(|a, b| a.layout.name() == b.layout.name())
        .collect();
    let mut rng = Rng::with_seed(5);
    let carriers = sections
        .iter()
        .flat_map(|rows| [rows[0].layout; ROUNDS])
        .map(|layout| carrier(layout, &mut rng));
    let (mads, starts): (Vec<[u8; 256]>, Vec<usize>) = carriers.unzip();
    let packets = dissect("fields", &mads);
    let judge = |section: usize, row: &Row| {
        let reading = |n: usize| {
            (
                mads[n][starts[n]..].to_vec(),
                values(&packets[n], row.theirs, row.field.width),
            )
        };
        row.judge(
            &(section * ROUNDS..(section + 1) * ROUNDS)
                .map(reading)
                .collect::<Vec<_>>(),
        )
    };
    assert_none(
        sections
            .iter()
            .enumerate()
            .flat_map(|(section, rows)| rows.iter().filter_map(move |row| judge(section, row))),
    );
}

#[test]
fn wireshark_misses_the_direction_bit_and_rejects_a_well_formed_trap_259() {
    let mut response = smp::SmpDirectedRoute::get::<smp::NodeInfo>(1, ());
    response.respond(mad_core::types::Status::OK).unwrap();
    let mut rng = Rng::with_seed(6);
    let [rejected, accepted] =
        ["Trap259", "Trap257_258"].map(|name| carrier(layout(name), &mut rng).0);
    let packets = dissect("faults", &[*response.as_bytes(), rejected, accepted]);
    assert!(response.d());
    assert_eq!(values(&packets[0], "smpdirected.d", 1), [0]);
    let is_malformed = |packet: &[Shown]| packet.iter().any(|field| field.name == "_ws.malformed");
    assert_eq!(
        [is_malformed(&packets[1]), is_malformed(&packets[2])],
        [true, false]
    );
}

#[test]
fn our_rmpp_ack_is_dissected_as_one() {
    let request = Query::<NodeRecord>::new().get_table(7);
    let (mut response, mut buffer, mut ack) = ([0; 256], [0; 256], [0; 256]);
    sa::respond_with_table(SaHeader::of(&request), &[NodeRecord::new()], &mut response).unwrap();
    let mut receiver = Receiver::new(7, &mut buffer);
    receiver.receive(&response).unwrap();
    assert!(receiver.transmit(&mut ack));
    let packets = dissect("rmpp", &[response, ack]);
    let numbers =
        "mad.method rmpp.rmpptype rmpp.segmentnumber rmpp.payloadlength rmpp.newwindowlast";
    assert_eq!(values(&packets[0], numbers, 32), [0x92, 1, 1, 20 + 112]);
    assert_eq!(values(&packets[1], numbers, 32), [0x12, 2, 1, 1]);
}
