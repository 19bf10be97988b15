//! mad-core's RMPP receiver, against the sender in Linux's ib_core.

use std::cell::RefCell;
use std::rc::Rc;

use ibps_tests::kernel::Guest;
use ibps_tests::model::scenes::incumbent;
use mad_core::rmpp::{Error, Progress, Receiver};
use mad_core::sa::{NodeRecord, SaHeader, Table};

/// As in `tests/guest/send-table.c`.
const TRANSACTION: u64 = 7;
const STRIDE: usize = 112;
const HEADERS: usize = 56;
const SEGMENT_DATA: usize = 200;

#[derive(Clone, Copy, PartialEq)]
enum Loss {
    Segment(u32),
    AckOf(u32),
}

struct Transfer {
    receiver: Receiver<'static>,
    /// Each happens once.
    losses: Vec<Loss>,
    /// The number of every segment that the kernel sent.
    sent: Vec<u32>,
    last: Result<Progress, Error>,
}

impl Transfer {
    fn loses(&mut self, loss: Loss) -> bool {
        self.losses.extract_if(.., |due| *due == loss).count() > 0
    }

    fn answer(&mut self, mad: &[u8; 256]) -> Option<[u8; 256]> {
        let header = SaHeader::of(mad);
        let number = header.rmpp_flags().active().then(|| header.data1())?;
        self.sent.push(number);
        if self.loses(Loss::Segment(number)) {
            return None;
        }
        self.last = self.receiver.receive(mad);
        let mut reply = [0; 256];
        (self.receiver.transmit(&mut reply) && !self.loses(Loss::AckOf(number))).then_some(reply)
    }
}

/// Has the kernel send `count` records, and checks that it ended the transfer without a timeout.
fn transfer(
    guest: &mut Guest,
    count: usize,
    room: usize,
    losses: &[Loss],
) -> Rc<RefCell<Transfer>> {
    transfer_by("send-table 20", guest, count, room, losses)
}

fn transfer_by(
    sender: &str,
    guest: &mut Guest,
    count: usize,
    room: usize,
    losses: &[Loss],
) -> Rc<RefCell<Transfer>> {
    let transfer = Rc::new(RefCell::new(Transfer {
        receiver: Receiver::new(TRANSACTION, vec![0; room].leak()),
        losses: losses.to_vec(),
        sent: Vec::new(),
        last: Ok(Progress::Ignored),
    }));
    let shared = Rc::clone(&transfer);
    guest.set_administrator(Box::new(move |mad| {
        Vec::from_iter(shared.borrow_mut().answer(mad))
    }));
    let length = count * STRIDE;
    let outcome = guest.run(&format!("seq 100000 | head -c {length} | {sender}"));
    assert_eq!(outcome.code, 0, "{outcome:?}");
    transfer
}

fn assert_whole(transfer: &Transfer, count: usize) {
    let message = transfer.receiver.message().expect("the message is whole");
    let lines = (1..).flat_map(|number: u32| format!("{number}\n").into_bytes());
    let records: Vec<_> = lines.take(count * STRIDE).collect();
    assert!(message[HEADERS..] == records, "{count} records");
    assert_eq!(Table::<NodeRecord>::parse(message).unwrap().len(), count);
}

#[test]
fn a_table_of_any_length_fills_a_buffer_of_just_its_size() {
    let mut guest = Guest::new(incumbent::managed());
    // 25 records end exactly with a segment, and 16 in the last of a window.
    for count in [0, 1, 2, 16, 25, 1000] {
        let transfer = transfer(&mut guest, count, HEADERS + count * STRIDE, &[]);
        assert_whole(&transfer.borrow(), count);
    }
}

#[test]
fn a_lost_segment_and_lost_acks_are_made_good() {
    let last = (40 * STRIDE).div_ceil(SEGMENT_DATA) as u32;
    let losses = [Loss::Segment(4), Loss::AckOf(17), Loss::AckOf(last)];
    let transfer = transfer(&mut Guest::new(incumbent::managed()), 40, 8192, &losses);
    assert!(transfer.borrow().losses.is_empty());
    assert_whole(&transfer.borrow(), 40);
}

#[test]
fn umad_sys_sends_a_table_of_any_length_and_a_lost_segment_again() {
    let mut guest = Guest::new(incumbent::managed());
    for (count, losses) in [
        (0, &[][..]),
        (1, &[]),
        (1000, &[]),
        (40, &[Loss::Segment(4)]),
    ] {
        let transfer = transfer_by(
            "umad-probe send-table mlx5_0",
            &mut guest,
            count,
            1 << 17,
            losses,
        );
        assert!(transfer.borrow().losses.is_empty());
        assert_whole(&transfer.borrow(), count);
    }
}

#[test]
fn a_full_buffer_stops_the_sender() {
    let transfer = transfer(&mut Guest::new(incumbent::managed()), 1000, 1024, &[]);
    let transfer = transfer.borrow();
    assert_eq!(transfer.last, Err(Error::NoRoom));
    assert_eq!(transfer.sent.iter().max(), Some(&9), "the first window");
}

#[test]
fn the_sender_fails_without_acks() {
    let mut guest = Guest::new(incumbent::managed());
    guest.set_administrator(Box::new(|_| Vec::new()));
    assert_eq!(guest.run("echo | send-table 0").code, 1);
}
