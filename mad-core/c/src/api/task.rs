//! Driving a conversation with the fabric: the timeouts, the retries and the matching of replies.

use core::{
    ffi::{c_char, c_int},
    fmt::{self, Write},
    mem::MaybeUninit,
};

use mad_core::{
    exchange::{Exchange, Instant, Machine, Slot},
    mad::{MAD_SIZE, MadHeader},
    perf::Reader,
    port::Control,
};

use super::{codec::madc_packet, codes::*, memory::*};

/// Room for any words of madc_task_explain, with their NUL.
pub const MADC_TEXT_SIZE: usize = 256;

/// Storage for a change to a port, or a reading of its counts. It may be moved between calls, and
/// needs no freeing.
#[repr(C)]
pub struct madc_task {
    opaque: [u64; 640],
}

impl Storage for madc_task {
    type Value = Running;
    const TAG: u64 = u64::from_be_bytes(*b"madcTask");
}

#[allow(clippy::large_enum_variant, reason = "there is no heap to box it in")]
pub(super) enum Work {
    Control(Control),
    Reader(Reader),
}

type Window = Exchange<[Slot; 4]>;

pub(super) struct Running {
    pub(super) work: Work,
    exchange: Window,
}

impl Running {
    pub(super) fn new(work: Work, timeout_ms: u32) -> Coded<Self> {
        let exchange = Exchange::new([Slot::EMPTY; 4], timeout_ms);
        (timeout_ms != 0)
            .then_some(Self { work, exchange })
            .ok_or(MADC_E_RANGE)
    }
}

/// # Safety
/// As for [`Storage::change`].
unsafe fn drive(
    task: *mut madc_task,
    step: impl FnOnce(&mut Window, &mut dyn Machine) -> c_int,
) -> Coded {
    let body = |running: &mut Running| {
        let machine: &mut dyn Machine = match &mut running.work {
            Work::Control(control) => control,
            Work::Reader(reader) => reader,
        };
        Ok(step(&mut running.exchange, machine))
    };
    // SAFETY: the caller vouches for it.
    unsafe { madc_task::change(task, body) }
}

/// Says what a task needs next: MADC_SEND with `packet`, MADC_WAIT with `wake_at`, or MADC_OK once it
/// is done. Send a packet at once, and only once.
///
/// After a wait, call one of the next three functions, and then this one again.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn madc_task_poll(
    task: *mut madc_task,
    now: u64,
    packet: Option<&mut MaybeUninit<madc_packet>>,
    wake_at: Option<&mut MaybeUninit<u64>>,
) -> c_int {
    code(|| {
        let (packet, wake_at) = (given(packet)?, given(wake_at)?);
        let step = |exchange: &mut Window, machine: &mut dyn Machine| {
            if let Some(request) = exchange.next_packet(Instant(now), machine) {
                packet.write(madc_packet::of(request, request.timeout_ms()));
                return MADC_SEND;
            }
            if exchange.is_finished(machine) {
                return MADC_OK;
            }
            wake_at.write(exchange.wake_at(machine).map_or(now, |at| at.0));
            MADC_WAIT
        };
        // SAFETY: the header's contract.
        unsafe { drive(task, step) }
    })
}

/// Takes a MAD that has arrived. The result is MADC_PASS_ON if it was no reply to this task.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn madc_task_receive(
    task: *mut madc_task,
    now: u64,
    mad: *const u8,
    length: usize,
) -> c_int {
    code(|| {
        // SAFETY: the header's contract.
        let bytes = unsafe { items(mad, length) }?;
        let step = |exchange: &mut Window, machine: &mut dyn Machine| {
            if exchange.on_packet(Instant(now), bytes, machine) {
                return MADC_OK;
            }
            // Other traffic must not keep a request from timing out.
            exchange.on_wake(Instant(now), machine);
            MADC_PASS_ON
        };
        // SAFETY: the header's contract.
        unsafe { drive(task, step) }
    })
}

/// Takes word that a request will get no reply. Linux gives that as the start of the request, with a
/// umad status that is not 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn madc_task_undelivered(
    task: *mut madc_task,
    now: u64,
    mad: *const u8,
    length: usize,
) -> c_int {
    code(|| {
        // SAFETY: the header's contract.
        let header = unsafe { items(mad, length) }?.get(..MadHeader::SIZE);
        let mut request = [0; MAD_SIZE];
        copy(&mut request, header.ok_or(MADC_E_SHORT)?.iter().copied());
        let step = |exchange: &mut Window, machine: &mut dyn Machine| {
            exchange.on_undelivered(Instant(now), &request, machine);
            MADC_OK
        };
        // SAFETY: the header's contract.
        unsafe { drive(task, step) }
    })
}

/// Takes word that nothing has arrived, and gives up on each try whose time has passed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn madc_task_wake(task: *mut madc_task, now: u64) -> c_int {
    let step = |exchange: &mut Window, machine: &mut dyn Machine| {
        exchange.on_wake(Instant(now), machine);
        MADC_OK
    };
    // SAFETY: the header's contract.
    code(|| unsafe { drive(task, step) })
}

/// Text that always has a NUL after it.
struct Words {
    bytes: [u8; MADC_TEXT_SIZE],
    length: usize,
}

impl Write for Words {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        let end = self.length.saturating_add(text.len());
        let place = self.bytes[..MADC_TEXT_SIZE - 1].get_mut(self.length..end);
        copy(place.ok_or(fmt::Error)?, text.bytes());
        self.length = end;
        Ok(())
    }
}

/// Writes how a task ended, for people, and returns the length of that with its NUL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn madc_task_explain(
    task: *const madc_task,
    text: *mut c_char,
    size: usize,
) -> c_int {
    code(|| {
        // SAFETY: the header's contract.
        let (room, running) = unsafe { (Room::new(text.cast(), size)?, madc_task::value(task)?) };
        let mut words = Words {
            bytes: [0; MADC_TEXT_SIZE],
            length: 0,
        };
        let written = match &running.work {
            Work::Control(control) => write!(words, "{}", control.outcome().ok_or(MADC_E_PENDING)?),
            Work::Reader(reader) if !reader.is_done() => return Err(MADC_E_PENDING),
            Work::Reader(reader) => match reader.result() {
                Ok(_) => words.write_str("the counts were read"),
                Err(reason) => write!(words, "{reason}"),
            },
        };
        let whole = written.ok().and(words.bytes.get(..=words.length));
        room.fill(whole.ok_or(MADC_E_SHORT)?)
    })
}
