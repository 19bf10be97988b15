//! SA tables, sent in RMPP segments, reassembled by the kernel, and read through umad-sys and the client.

use ibps_tests::kernel::{Administrator, Guest};
use ibps_tests::model::scenes::incumbent;

const STRIDE: usize = 112;
const SEGMENT_DATA: usize = 200;
/// The SA header, which every segment repeats and PayloadLength counts.
const SA_HEADER: usize = 20;

fn guid(lid: u16) -> u64 {
    0x0002_c903_0000_0000 + 0x101 * u64::from(lid)
}

/// An SA that answers with `count` NodeRecords, sending as far as each ACK opens the window.
fn administrator(count: u16) -> Administrator {
    let mut table = vec![0; usize::from(count) * STRIDE];
    for (lid, record) in (1_u16..).zip(table.chunks_mut(STRIDE)) {
        record[..2].copy_from_slice(&lid.to_be_bytes());
        record[16..24].copy_from_slice(&guid(lid).to_be_bytes());
    }
    let segments = table.len().div_ceil(SEGMENT_DATA).max(1);
    let mut sent = 0;
    Box::new(move |request| {
        let window = match request[25] {
            0 => {
                sent = 0;
                1
            }
            2 => u32::from_be_bytes(request[32..36].try_into().unwrap()) as usize,
            other => panic!("the kernel sent RMPP type {other}, status {}", request[27]),
        };
        let numbers = sent + 1..=window.min(segments);
        sent = sent.max(*numbers.end());
        let segment = |number: usize| {
            let data = table.chunks(SEGMENT_DATA).nth(number - 1).unwrap_or(&[]);
            let (is_first, is_last) = (number == 1, number == segments);
            let payload = match (is_first, is_last) {
                (true, _) => table.len() + segments * SA_HEADER,
                (_, true) => data.len() + SA_HEADER,
                _ => 0,
            };
            let flags = 1 | u8::from(is_first) << 1 | u8::from(is_last) << 2;
            let mut mad = [0; 256];
            mad[..24].copy_from_slice(&request[..24]);
            mad[3] = 0x92;
            mad[24..27].copy_from_slice(&[1, 1, flags]);
            mad[28..32].copy_from_slice(&(number as u32).to_be_bytes());
            mad[32..36].copy_from_slice(&(payload as u32).to_be_bytes());
            mad[45] = (STRIDE / 8) as u8;
            mad[56..][..data.len()].copy_from_slice(data);
            mad
        };
        numbers.map(segment).collect()
    })
}

#[test]
fn a_table_of_any_length_arrives_whole() {
    let mut guest = Guest::new(incumbent::managed());
    for count in [0, 1, 2, 25, 1000] {
        guest.set_administrator(administrator(count));
        // `nodes` starts with room for eight, so a longer table must first be taken out of its way.
        for command in ["node_records /dev/infiniband/umad0 1", "nodes mlx5_0 1"] {
            let listing = guest.run(command);
            let line = |lid| format!("{lid} {:#018x}\n", guid(lid));
            assert_eq!((listing.code, listing.stderr.as_str()), (0, ""));
            assert_eq!(listing.stdout, (1..=count).map(line).collect::<String>());
        }
    }
}
