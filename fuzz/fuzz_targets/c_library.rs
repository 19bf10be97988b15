//! The C library's entry points, under any ids, lengths, boards and packets. A call touches no byte
//! outside its buffers, a failed one changes none, and a task ends however its packets are damaged.

#![no_main]

#[path = "../../mad-core/c/src/api/mod.rs"]
mod api;

use std::{
    ffi::{CStr, CString, c_int, c_void},
    mem::{MaybeUninit, zeroed},
};

use api::*;
use libfuzzer_sys::arbitrary::{Arbitrary, Unstructured};

struct Input<'a>(Unstructured<'a>);

impl<'a> Input<'a> {
    fn any<T: Arbitrary<'a>>(&mut self) -> T {
        self.0.arbitrary().unwrap()
    }

    /// Mostly `usual`, and now and then anything.
    fn mostly<T: Arbitrary<'a>>(&mut self, usual: T) -> T {
        match self.any::<u8>() {
            0xf0.. => self.any(),
            _ => usual,
        }
    }

    fn below(&mut self, limit: u8) -> u8 {
        self.any::<u8>() % limit
    }

    fn id(&mut self, limit: u8) -> c_int {
        let usual = self.below(limit).into();
        self.mostly(usual)
    }

    fn bit(&mut self, bits: u8) -> u16 {
        let usual = 1 << self.below(bits + 1) >> 1;
        self.mostly(usual)
    }

    fn damage(&mut self, bytes: &mut [u8; 256]) {
        for _ in 0..self.any::<u8>().saturating_sub(0xe0) {
            bytes[usize::from(self.any::<u8>())] = self.any();
        }
    }

    fn route(&mut self) -> madc_route {
        madc_route {
            m_key: self.mostly(0),
            lid: self.id(2) as u16,
            source_lid: self.mostly(0),
            hop_count: self.mostly(0),
            hops: [self.any(); _],
        }
    }
}

/// Lends `call` the first `length` bytes, and checks that it changes no others, and none if it fails.
fn lend(bytes: &mut [u8], length: usize, call: impl FnOnce(*mut u8, usize) -> c_int) -> c_int {
    let (before, length) = (bytes.to_vec(), length.min(bytes.len()));
    let result = call(bytes.as_mut_ptr(), length);
    let kept = if result < 0 { 0 } else { length };
    assert!(result >= MADC_E_ABSENT && bytes[kept..] == before[kept..]);
    result
}

fn fields(input: &mut Input) {
    let id = input.id(110).wrapping_shl(8) | input.id(64);
    let (index, length) = (input.id(4) as usize, input.any::<u8>().into());
    let (value, mut data) = (input.any::<u64>() >> input.below(64), [input.any(); 300]);
    let (mut info, mut layout, mut read) = (
        MaybeUninit::uninit(),
        MaybeUninit::uninit(),
        MaybeUninit::new(0),
    );
    let (size, mut copy) = (input.any::<u8>().into(), [0; 300]);
    // SAFETY: each pointer is to as many bytes as go with it, and each result is read after a success.
    unsafe {
        let text = CString::new(input.any::<&[u8]>()).unwrap_or_default();
        assert!(madc_field_id(text.as_ptr()) != 0 && madc_layout_id(text.as_ptr()) != 0);
        let set = lend(&mut data, length, |data, length| {
            madc_set(id, index, data, length, value)
        });
        let got = madc_get(id, index, data.as_ptr(), length, Some(&mut read));
        assert!(set < 0 || (got, read.assume_init()) == (MADC_OK, value));
        let copied = lend(&mut copy, size, |to, size| {
            madc_get_bytes(id, data.as_ptr(), length, to, size)
        });
        let (before, size) = (data, usize::try_from(copied).unwrap_or(size));
        let put = lend(&mut data, length, |data, length| {
            madc_set_bytes(id, data, length, copy.as_ptr(), size)
        });
        assert!(copied < 0 || (put, data) == (MADC_OK, before));
        if madc_field_info(id, Some(&mut info)) != MADC_OK {
            return assert_eq!([set, got, copied, put], [MADC_E_UNKNOWN; 4]);
        }
        assert_eq!(madc_layout_info(id >> 8, Some(&mut layout)), MADC_OK);
        let names = [&layout.assume_init().name, &info.assume_init().name];
        let names = names.map(|name| CStr::from_ptr(name.as_ptr()).to_str().unwrap());
        assert_eq!(
            madc_field_id(CString::new(names.join(".")).unwrap().as_ptr()),
            id
        );
    }
}

/// What the callbacks read.
#[derive(Default)]
struct Registers {
    links: [(u8, u16, u16); 2],
    total: u64,
}

unsafe extern "C" fn link(context: *mut c_void, port: u8, link: *mut madc_link) {
    // SAFETY: the context is the node's registers, and the library lends `link`.
    unsafe {
        let (state, width, speed) = (*context.cast::<Registers>()).links[usize::from(port) - 1];
        *link = madc_link {
            state,
            width,
            speed,
        };
    }
}

unsafe extern "C" fn restart(context: *mut c_void, port: u8, state: u8, _: *const u8) {
    assert!(matches!(state, 1..=3));
    let state = if state == MADC_LINK_POLLING {
        MADC_LINK_UP
    } else {
        state
    };
    // SAFETY: the context is the node's registers.
    let links = unsafe { &mut (*context.cast::<Registers>()).links };
    links[usize::from(port) - 1] = (state, MADC_WIDTH_4X, MADC_SPEED_SDR);
}

unsafe extern "C" fn total(context: *mut c_void, _: u8, counter: c_int, total: *mut u64) -> c_int {
    // SAFETY: the context is the node's registers, and the library lends `total`.
    unsafe {
        *total = (*context.cast::<Registers>()).total;
        match *total >> counter & 1 {
            0 => MADC_OK,
            _ => MADC_E_ABSENT,
        }
    }
}

struct Node {
    agent: madc_agent,
    board: madc_board,
    meter: madc_meter,
    clearings: [madc_clearings; 2],
    now: u64,
}

impl Node {
    fn new(registers: *mut Registers, input: &mut Input) -> Self {
        // SAFETY: these are C structs of numbers and nullable pointers.
        let mut node: Self = unsafe { zeroed() };
        let (board, meter) = (&mut node.board, &mut node.meter);
        board.context = registers.cast();
        board.link = Some(link);
        board.restart = Some(restart);
        (board.node_guid, board.port_count) = (input.mostly(1), input.mostly(2));
        for port in &mut board.ports {
            (port.guid, port.widths, port.speeds) = input.mostly((2, 0x05, 0x37));
            (
                port.mtu,
                port.lanes,
                port.low_priority_entries,
                port.capability_mask,
            ) = input.mostly((0, 0, 8, 0));
        }
        (meter.context, meter.is_switch) = (registers.cast(), input.below(2));
        meter.total = Some(total);
        // SAFETY: both are whole, and the registers outlive the node.
        unsafe { madc_agent_start(&raw mut node.agent, &node.board) };
        node
    }

    fn serve(&mut self, packet: &mut madc_packet, input: &mut Input) -> bool {
        input.damage(&mut packet.mad);
        let (port, length, ports) = (input.mostly(1), input.mostly(256), input.mostly(2).min(2));
        let before = packet.mad;
        // SAFETY: each pointer is to as much as goes with it.
        let result = unsafe {
            let (mad, length) = (packet.mad.as_mut_ptr(), usize::min(length, 256));
            match packet.queue_pair {
                0 => madc_agent_receive(
                    &raw mut self.agent,
                    &self.board,
                    self.now,
                    port,
                    Some(&mut 9),
                    mad,
                    length,
                ),
                _ => madc_perf_agent_receive(
                    self.clearings.as_mut_ptr(),
                    ports,
                    &self.meter,
                    port,
                    mad,
                    length,
                ),
            }
        };
        assert!(length >= 256 || (result, packet.mad) == (MADC_E_SHORT, before));
        assert!(result != MADC_REPLY || packet.mad[3] & 0x80 != 0);
        input.damage(&mut packet.mad);
        result == MADC_REPLY
    }

    fn report(&mut self, input: &mut Input) {
        let (port, event, mut details) = (input.below(4), input.id(6), [input.any(); 70]);
        let (mut trap, mut wake_at) = (MaybeUninit::uninit(), MaybeUninit::uninit());
        let (agent, board) = (&raw mut self.agent, &self.board);
        // SAFETY: each pointer is to as much as goes with it.
        unsafe {
            madc_agent_report(agent, board, port, event);
            madc_agent_report_packet(
                agent,
                board,
                port,
                event,
                details.as_ptr(),
                input.mostly(54).min(70),
            );
            madc_agent_poll(agent, board, self.now, Some(&mut trap), Some(&mut wake_at));
            lend(&mut details, input.mostly(64), |data, size| {
                madc_agent_port_info(agent, port, data, size)
            });
        }
    }

    fn build_and_decode(&mut self, input: &mut Input) {
        let (layout, route, selector) = (input.id(110), input.route(), input.id(3) as u32);
        let (data, length) = ([input.any(); 256], input.any::<u8>().into());
        let (mut packet, mut contents) = (MaybeUninit::uninit(), MaybeUninit::uninit());
        // SAFETY: each pointer is to as much as goes with it, and each result is read after a success.
        unsafe {
            let built = match input.any() {
                false => madc_build_get(layout, Some(&route), selector, 7, Some(&mut packet)),
                true => madc_build_set(
                    layout,
                    Some(&route),
                    selector,
                    7,
                    data.as_ptr(),
                    length,
                    Some(&mut packet),
                ),
            };
            if built != MADC_OK {
                return;
            }
            let mut packet = packet.assume_init();
            if !self.serve(&mut packet, input) {
                let (length, status) = (input.mostly(256), input.mostly(0));
                lend(&mut packet.mad, length, |mad, length| {
                    madc_respond(mad, length, status)
                });
            }
            let (length, index) = (input.mostly(256).min(256), input.mostly(0));
            if madc_decode(packet.mad.as_ptr(), length, index, Some(&mut contents)) == MADC_OK {
                let contents = contents.assume_init();
                assert!(contents.offset + contents.length <= length);
            }
        }
    }

    /// # Safety
    /// `task` is valid, and holds zeros or a task.
    unsafe fn run(&mut self, task: *mut madc_task, input: &mut Input) -> c_int {
        let (mut packet, mut wake_at) = (MaybeUninit::uninit(), MaybeUninit::uninit());
        for _ in 0..100_000 {
            // SAFETY: the caller vouches for `task`, and a poll writes what its result names.
            let result = unsafe {
                match madc_task_poll(task, self.now, Some(&mut packet), Some(&mut wake_at)) {
                    MADC_WAIT => {
                        self.now = self.now.max(wake_at.assume_init());
                        madc_task_wake(task, self.now)
                    }
                    MADC_SEND => {
                        let packet = packet.assume_init_mut();
                        let (is_answered, length) =
                            (self.serve(packet, input), input.mostly(256).min(256));
                        let take =
                            [madc_task_undelivered, madc_task_receive][usize::from(is_answered)];
                        take(task, self.now, packet.mad.as_ptr(), length)
                    }
                    result => return result,
                }
            };
            assert!(matches!(result, MADC_OK | MADC_PASS_ON | MADC_E_SHORT));
        }
        panic!("it does not end");
    }

    fn task(&mut self, input: &mut Input) {
        let (route, port, timeout_ms) =
            (input.route(), input.mostly(1), input.mostly(100_u16).into());
        let settings = [(); 2].map(|()| madc_setting {
            setting: input.id(15),
            value: input.id(8) as u64,
        });
        let change = madc_change {
            action: input.id(8),
            until: input.id(3),
            wait_ms: 1 + u32::from(input.any::<u8>()) * 20,
            speed: input.bit(9),
            width: input.bit(5),
            force: input.below(2),
            dry_run: input.mostly(0),
            lid_is_free: input.mostly(0),
            by_plane: input.mostly(0),
            settings: settings.as_ptr(),
            setting_count: input.below(3).into(),
        };
        let (is_reader, mut count, mut bytes) = (input.any(), MaybeUninit::uninit(), [0; 256]);
        // SAFETY: zeros are a task that was not started, and each pointer is to as much as goes with it.
        unsafe {
            let mut task = zeroed();
            let task = &raw mut task;
            let started = match is_reader {
                true => {
                    madc_reader_start(task, Some(&route), port, input.below(3).into(), timeout_ms)
                }
                false => madc_control_start(task, Some(&route), port, Some(&change), timeout_ms),
            };
            let expected = if started == MADC_OK {
                MADC_OK
            } else {
                MADC_E_STORAGE
            };
            assert_eq!(self.run(task, input), expected);
            let explained = lend(&mut bytes, MADC_TEXT_SIZE, |text, size| {
                madc_task_explain(task, text.cast(), size)
            });
            assert_eq!(explained.min(MADC_OK), expected);
            assert_eq!(
                madc_control_outcome(task) >= 0,
                started == MADC_OK && !is_reader
            );
            let counted = madc_reader_count(task, input.id(34), Some(&mut count));
            assert_eq!(counted != MADC_E_STORAGE, started == MADC_OK && is_reader);
            lend(&mut bytes, input.mostly(64), |data, size| {
                madc_control_port_info(task, data, size)
            });
            assert!(!CStr::from_ptr(madc_strerror(counted)).is_empty());
        }
    }
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let input = &mut Input(Unstructured::new(bytes));
    let mut registers = Registers::default();
    let registers = &raw mut registers;
    let mut node = Node::new(registers, input);
    for _ in 0..16 {
        match input.below(6) {
            _ if input.0.is_empty() => break,
            0 => fields(input),
            1 => node.build_and_decode(input),
            2 => node.report(input),
            3 => node.task(input),
            // SAFETY: no callback is running.
            4 => unsafe { (*registers).total = input.any() },
            // SAFETY: the same.
            _ => unsafe { (*registers).links[0] = (input.below(8), input.bit(5), input.bit(9)) },
        }
    }
});
