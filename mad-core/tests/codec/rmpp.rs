//! The receiver's answer to each fault of a sender.

use mad_core::{
    DecodeError,
    mad::RmppStatus,
    rmpp::{Error, Progress, Receiver},
    sa::{self, NodeRecord, Query, SaHeader, SaStatus, Table},
};

use crate::properties::transfer::{TRANSACTION, reply, segments, table_of, word};

/// 20 records: 12 segments.
fn transfer() -> Vec<[u8; 256]> {
    segments(&table_of(&[NodeRecord::new(); 20]))
}

#[test]
fn acks_open_the_window_and_close_the_transfer() {
    let mut buffer = [0; 4096];
    let mut receiver = Receiver::new(TRANSACTION, &mut buffer);
    let mut acks = Vec::new();
    for segment in transfer() {
        assert_eq!(receiver.message(), None);
        receiver.receive(&segment).unwrap();
        acks.extend(reply(&mut receiver));
    }
    let numbers: Vec<_> = acks
        .iter()
        .map(|ack| (word(ack, 28), word(ack, 32)))
        .collect();
    assert_eq!(numbers, [(1, 9), (9, 17), (12, 17)]);
    assert_eq!(acks[0][..4], [1, 3, 2, 0x12]);
    assert_eq!(acks[0][24..28], [1, 2, 0xf9, 0]);
    assert_eq!(receiver.message().map(<[u8]>::len), Some(56 + 20 * 112));
    assert!(format!("{receiver:?}").contains("received: 12"));
}

#[test]
fn each_broken_rule_is_aborted_with_its_own_status() {
    let faults = [
        (24, 2, RmppStatus::UNSUPPORTED_VERSION),
        (25, 5, RmppStatus::BAD_TYPE),
        (27, 1, RmppStatus::ILLEGAL_STATUS),
        (26, 0xfb, RmppStatus::BAD_SEGMENT_NUMBER),
        (31, 0, RmppStatus::BAD_SEGMENT_NUMBER),
        (26, 0xfd, RmppStatus::BAD_LENGTH),
    ];
    for (at, value, status) in faults {
        let (mut segments, mut buffer) = (transfer(), [0; 4096]);
        segments[1][at] = value;
        let mut receiver = Receiver::new(TRANSACTION, &mut buffer);
        receiver.receive(&segments[0]).unwrap();
        let error = receiver.receive(&segments[1]).unwrap_err();
        assert_eq!(error, Error::Protocol(status));
        assert!(error.to_string().ends_with(status.name().unwrap()));
        assert_eq!(
            reply(&mut receiver).unwrap()[25..28],
            [4, 0xf9, status.bits()]
        );
    }
}

#[test]
fn a_promised_length_must_be_kept_but_none_need_be_promised() {
    let whole = 20 * 112 + 12 * 20;
    let bad_length = Err(Error::Protocol(RmppStatus::BAD_LENGTH));
    let cases = [
        (0u32, Ok(Progress::Complete)),
        (whole + 1, bad_length),
        (whole - 1, bad_length),
        (440, bad_length),
    ];
    for (promised, expected) in cases {
        let (mut segments, mut buffer) = (transfer(), [0; 4096]);
        segments[0][32..36].copy_from_slice(&promised.to_be_bytes());
        let mut receiver = Receiver::new(TRANSACTION, &mut buffer);
        let outcomes: Vec<_> = segments
            .iter()
            .map(|segment| receiver.receive(segment))
            .collect();
        assert_eq!(outcomes.last(), Some(&expected), "{promised}");
    }
}

#[test]
fn an_abort_is_not_answered_and_a_timeout_is_announced() {
    let (mut segments, mut buffer) = (transfer(), [0; 4096]);
    (segments[1][25], segments[1][27]) = (4, 126);
    let mut receiver = Receiver::new(TRANSACTION, &mut buffer);
    receiver.receive(&segments[0]).unwrap();
    let error = receiver.receive(&segments[1]).unwrap_err();
    assert_eq!(error.to_string(), "the sender gave up: TooManyRetries");
    assert_eq!(reply(&mut receiver), None);

    let mut receiver = Receiver::new(TRANSACTION, &mut buffer);
    receiver.receive(&segments[0]).unwrap();
    receiver.time_out();
    assert_eq!(reply(&mut receiver).unwrap()[25..28], [4, 0xf9, 118]);
    assert_eq!(receiver.receive(&segments[2]), Err(Error::TimedOut));

    let mut receiver = Receiver::new(TRANSACTION, &mut buffer);
    receiver.time_out();
    assert_eq!(reply(&mut receiver), None, "there is no sender to tell");
}

#[test]
fn a_failure_comes_as_one_mad_and_needs_no_ack() {
    let request = Query::<NodeRecord>::new().get_table(TRANSACTION);
    let denied = SaStatus::REQUEST_DENIED.into();
    let response = sa::respond::<NodeRecord>(SaHeader::of(&request), Err(denied)).unwrap();
    let mut buffer = [0; 256];
    assert_eq!(
        Receiver::new(TRANSACTION + 1, &mut buffer).receive(&response),
        Ok(Progress::Ignored)
    );
    let mut receiver = Receiver::new(TRANSACTION, &mut buffer);
    assert_eq!(receiver.receive(&response), Ok(Progress::Complete));
    assert_eq!(reply(&mut receiver), None);
    assert_eq!(
        Table::<NodeRecord>::parse(receiver.message().unwrap()).err(),
        Some(DecodeError::Status(denied))
    );
}
