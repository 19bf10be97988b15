//! A table crosses a lossy link intact, and no packets make the receiver invent data.

use std::num::NonZeroU16;

use mad_core::{
    Mad, decode,
    rmpp::{Error, Progress, Receiver},
    sa::{self, NodeRecord, Query, SaHeader, Table},
};

pub(crate) const TRANSACTION: u64 = 7;

/// The bytes are a number of records, a window, a buffer size, and then what befalls each packet.
pub(crate) fn check(input: &[u8]) {
    let Some((&[count, window, room], events)) = input.split_first_chunk() else {
        return;
    };
    let records: Vec<NodeRecord> = (0..count % 48)
        .map(|n| NodeRecord::from_bytes([n + 1; 108]))
        .collect();
    let table = table_of(&records);
    let window = NonZeroU16::new(u16::from(window % 12) + 1).unwrap();
    let room = if room < 128 {
        table.len() + usize::from(room)
    } else {
        table.len() * usize::from(room - 128) / 128
    };
    lossy_link(&records, &table, window, room, events);
    corrupted_packets(&table, window, room, events);
}

pub(crate) fn table_of(records: &[NodeRecord]) -> Vec<u8> {
    let request = Query::<NodeRecord>::new().get_table(TRANSACTION);
    let mut buffer = vec![0xee; 56 + 112 * records.len()];
    sa::respond_with_table(SaHeader::of(&request), records, &mut buffer)
        .unwrap()
        .to_vec()
}

/// Cuts a table into segments the way that Linux does, on bytes alone.
pub(crate) fn segments(table: &[u8]) -> Vec<[u8; 256]> {
    let (header, data) = table.split_at(56);
    let count = data.len().div_ceil(200).max(1);
    let segment = |number: usize| {
        let part = &data[(number - 1) * 200..data.len().min(number * 200)];
        let length = match number {
            1 => data.len() + 20 * count,
            _ if number == count => part.len() + 20,
            _ => 0,
        };
        let mut mad = [0; 256];
        mad[..56].copy_from_slice(header);
        mad[26] = 0xf9 | u8::from(number == 1) << 1 | u8::from(number == count) << 2;
        mad[28..32].copy_from_slice(&(number as u32).to_be_bytes());
        mad[32..36].copy_from_slice(&(length as u32).to_be_bytes());
        mad[56..][..part.len()].copy_from_slice(part);
        mad
    };
    (1..=count).map(segment).collect()
}

pub(crate) fn word(mad: &[u8], at: usize) -> usize {
    u32::from_be_bytes(mad[at..at + 4].try_into().unwrap()) as usize
}

pub(crate) fn reply(receiver: &mut Receiver<'_>) -> Option<[u8; 256]> {
    let mut mad = [0xee; 256];
    receiver.transmit(&mut mad).then(|| {
        match decode(&mad) {
            Ok(Mad::SaSegment(..)) | Err(mad_core::DecodeError::ClassVersion(_)) => {}
            // A Send is reported before a bad version, so that nobody answers it.
            Err(mad_core::DecodeError::Method { .. }) if mad[3] & 0x7f == 0x03 && mad[2] != 2 => {}
            other => panic!("{other:?}"),
        }
        assert!(!receiver.transmit(&mut [0; 256]), "a reply is sent once");
        mad
    })
}

/// The sender goes back to its last ACK whenever it has used its window.
fn lossy_link(
    records: &[NodeRecord],
    table: &[u8],
    window: NonZeroU16,
    room: usize,
    events: &[u8],
) {
    let segments = segments(table);
    let mut buffer = vec![0; room];
    let mut receiver = Receiver::new(TRANSACTION, &mut buffer).with_window(window);
    let (mut acknowledged, mut window_last, mut next) = (0, 1, 1);
    let calm = std::iter::repeat_n(&0, 3 * segments.len() + 12);
    for event in events.iter().chain(calm) {
        if next > window_last.min(segments.len()) {
            next = acknowledged + 1;
        }
        let number = match event % 8 {
            1 => usize::from(event / 8) % window_last.min(segments.len()) + 1,
            _ => (next, next += 1).0,
        };
        if event % 8 == 2 {
            continue;
        }
        let progress = receiver.receive(&segments[number - 1]);
        let reply = reply(&mut receiver);
        if let Err(error) = progress {
            assert!(error == Error::NoRoom && room < table.len(), "{error}");
            return assert_eq!(reply.map(|stop| (stop[25], stop[27])), Some((3, 1)));
        }
        if let Some(ack) = reply.filter(|_| event % 8 != 3) {
            assert_eq!((ack[3], ack[25]), (0x12, 2));
            assert!(
                word(&ack, 28) >= acknowledged && word(&ack, 32) >= window_last.max(word(&ack, 28))
            );
            assert!(word(&ack, 32) <= word(&ack, 28) + usize::from(window.get()));
            (acknowledged, window_last) = (word(&ack, 28), word(&ack, 32));
            next = next.max(acknowledged + 1);
        }
        if acknowledged == segments.len() {
            assert_eq!(receiver.message(), Some(table));
            return assert!(Table::<NodeRecord>::parse(table).unwrap().eq(records));
        }
    }
    panic!(
        "the transfer stalled at segment {acknowledged} of {}",
        segments.len()
    );
}

/// Each event is a segment, and a byte of its headers with a new value.
fn corrupted_packets(table: &[u8], window: NonZeroU16, room: usize, events: &[u8]) {
    let segments = segments(table);
    let mut buffer = vec![0; room];
    let mut receiver = Receiver::new(TRANSACTION, &mut buffer).with_window(window);
    let (mut taken, mut count, mut ended) = (Vec::new(), 0, None);
    for &[skip, at, value] in events.as_chunks().0 {
        let mut mad = segments[(count + usize::from(skip / 200)) % segments.len()];
        mad[usize::from(at)] = value;
        if skip == 255 {
            receiver.time_out();
            ended.get_or_insert(Err(Error::TimedOut));
        }
        let progress = receiver.receive(&mad);
        match (ended, progress) {
            (Some(Ok(())), _) => assert_eq!(progress, Ok(Progress::Ignored)),
            (Some(Err(error)), _) => assert_eq!(progress, Err(error)),
            (None, Err(error)) => ended = Some(Err(error)),
            (None, Ok(Progress::Ignored)) => {}
            (None, Ok(progress)) => {
                count += 1;
                let is_segment = mad[26] & 1 == 1;
                assert_eq!(mad[8..16], TRANSACTION.to_be_bytes());
                assert_eq!(count, if is_segment { word(&mad, 28) } else { 1 });
                assert_eq!(
                    progress == Progress::Complete,
                    !is_segment || mad[26] & 4 != 0
                );
                let is_cut = is_segment && progress == Progress::Complete;
                taken.extend(&mad[56..if is_cut { word(&mad, 32) + 36 } else { 256 }]);
                ended = (progress == Progress::Complete).then_some(Ok(()));
            }
        }
        if let Some(ack) = reply(&mut receiver).filter(|reply| reply[25] == 2) {
            assert_eq!(word(&ack, 28), count);
        }
        assert_eq!(
            receiver.message().map(|message| &message[56..]),
            (ended == Some(Ok(()))).then_some(&taken[..])
        );
    }
    if let Some(message) = receiver.message() {
        assert!(!matches!(decode(message), Ok(Mad::SaSegment(..))));
    }
}
