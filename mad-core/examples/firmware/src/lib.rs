//! The board: start-up, an adapter to exchange MADs with, and the loop that drives a machine.
//!
//! The adapter is reached by semihosting, which a debugger or QEMU serves. On a real board, replace
//! `send` and `receive` with the adapter's QP0 and a timer.

#![no_std]

mod adapter;

use core::{arch::asm, arch::naked_asm, mem::MaybeUninit, panic::PanicInfo};

use mad_core::{
    exchange::{Exchange, Instant, Machine, Slot},
    mad::MAD_SIZE,
    types::Lid,
};

pub use adapter::Adapter;

/// A deadline that does not come.
pub const NEVER: Instant = Instant(u64::MAX);

/// What fills the stack at start-up, so that its deepest use can be seen.
const PAINT: u32 = 0xdead_beef;

unsafe extern "C" {
    /// Defined nowhere, so a program that can reach a panic does not link.
    safe fn a_panic_is_reachable() -> !;
    /// The program. It returns whether it succeeded.
    safe fn main() -> bool;
    static stack_bottom: u32;
    static stack_top: u32;
}

#[panic_handler]
fn panic(_: &PanicInfo<'_>) -> ! {
    a_panic_is_reachable()
}

/// Paints the stack, zeroes the statics that follow it, and runs the program.
#[unsafe(naked)]
#[unsafe(no_mangle)]
extern "C" fn reset() -> ! {
    naked_asm!(
        "ldr r0, =stack_bottom",
        "ldr r1, =stack_top",
        "ldr r2, ={paint}",
        "mov sp, r1",
        "2: str r2, [r0], #4",
        "cmp r0, r1",
        "blo 2b",
        "ldr r1, =bss_end",
        "movs r2, #0",
        "3: cmp r0, r1",
        "itt lo",
        "strlo r2, [r0], #4",
        "blo 3b",
        "b {run}",
        ".ltorg",
        paint = const PAINT,
        run = sym run,
    )
}

extern "C" fn run() -> ! {
    let succeeded = main();
    write(&[b'E', succeeded.into()]);
    write(&stack_used().to_le_bytes());
    const APPLICATION_EXIT: usize = 0x20026;
    loop {
        // SAFETY: this call takes a number, and touches no memory.
        unsafe { semihost(0x18, APPLICATION_EXIT) };
    }
}

fn stack_used() -> u32 {
    let mut word = &raw const stack_bottom;
    // SAFETY: the stack is readable, and this function's callers have overwritten its top.
    while unsafe { word.read_volatile() } == PAINT {
        word = word.wrapping_add(1);
    }
    (&raw const stack_top).addr().wrapping_sub(word.addr()) as u32
}

/// The memory of a conversation with one request in flight at a time, to be put in a static.
pub struct Link {
    exchange: MaybeUninit<Exchange<[Slot; 1]>>,
    reply: [u8; MAD_SIZE],
}

impl Link {
    /// Takes no flash, since it has nothing but zeros to copy.
    pub const IDLE: Self = Self {
        exchange: MaybeUninit::uninit(),
        reply: [0; MAD_SIZE],
    };
}

/// Kept apart, so that the stack that it takes is free again when the machine runs.
#[inline(never)]
fn start(place: &mut MaybeUninit<Exchange<[Slot; 1]>>) -> &mut Exchange<[Slot; 1]> {
    const TIMEOUT_MS: u32 = 200;
    place.write(Exchange::new([Slot::EMPTY], TIMEOUT_MS))
}

/// Runs a machine to its end.
#[inline(never)]
pub fn drive(machine: &mut dyn Machine, link: &mut Link) {
    let (exchange, reply) = (start(&mut link.exchange), &mut link.reply);
    let mut now = Instant(0);
    loop {
        while let Some(request) = exchange.next_packet(now, machine) {
            send(request.destination(), request.mad());
        }
        if exchange.is_finished(machine) {
            return;
        }
        let source;
        (now, source) = receive(exchange.wake_at(machine).unwrap_or(now), reply);
        if !(source.is_some() && exchange.on_packet(now, reply, machine)) {
            exchange.on_wake(now, machine);
        }
    }
}

/// Sends a MAD to a LID.
pub fn send(destination: Lid, mad: &[u8; MAD_SIZE]) {
    write(b"S");
    write(&destination.0.to_le_bytes());
    write(mad);
}

/// Waits for a MAD, but not past `deadline`. Returns the time, and the source LID if one came.
pub fn receive(deadline: Instant, mad: &mut [u8; MAD_SIZE]) -> (Instant, Option<Lid>) {
    write(b"R");
    write(&deadline.0.to_le_bytes());
    let mut status = [0; 11];
    read(&mut status);
    let [came, low, high, now @ ..] = status;
    if came != 0 {
        read(mad);
    }
    let source = (came != 0).then_some(Lid(u16::from_le_bytes([low, high])));
    (Instant(u64::from_le_bytes(now)), source)
}

fn write(bytes: &[u8]) {
    // SAFETY: mode 4 only reads the bytes.
    unsafe { transfer(4, 0x05, bytes.as_ptr().expose_provenance(), bytes.len()) }
}

fn read(bytes: &mut [u8]) {
    // SAFETY: the bytes are ours to write.
    unsafe { transfer(0, 0x06, bytes.as_mut_ptr().expose_provenance(), bytes.len()) }
}

/// Opens the host's console in `mode`, and makes one read or write of `length` bytes at `address`.
///
/// # Safety
/// The memory must be valid for that operation.
unsafe fn transfer(mode: usize, operation: usize, address: usize, length: usize) {
    let call = |operation, block: &[usize; 3]| {
        // SAFETY: each block is what its operation takes, and the caller vouches for `address`.
        unsafe { semihost(operation, block.as_ptr().expose_provenance()) }
    };
    let console = call(0x01, &[c":tt".as_ptr().expose_provenance(), mode, 3]);
    call(operation, &[console, address, length]);
    call(0x02, &[console, 0, 0]);
}

/// # Safety
/// `argument` must be what the operation takes.
unsafe fn semihost(operation: usize, argument: usize) -> usize {
    let result;
    // SAFETY: the host changes only r0, and the memory that the argument names.
    unsafe {
        asm!("bkpt 0xab", inout("r0") operation => result, in("r1") argument, options(nostack))
    };
    result
}
