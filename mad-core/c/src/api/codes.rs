//! What a function returns.

use core::ffi::{c_char, c_int};

/// It succeeded.
pub const MADC_OK: c_int = 0;
/// A pointer or a required callback is null.
pub const MADC_E_NULL: c_int = -1;
/// A buffer is too short.
pub const MADC_E_SHORT: c_int = -2;
/// Nothing has that name or id.
pub const MADC_E_UNKNOWN: c_int = -3;
/// A value or an index is out of range, or does not suit the call.
pub const MADC_E_RANGE: c_int = -4;
/// The storage was not started for this, or a callback has used it during a call on it.
pub const MADC_E_STORAGE: c_int = -5;
/// The task is not done yet.
pub const MADC_E_PENDING: c_int = -6;
/// The bytes are not a well-formed MAD, or not a whole message.
pub const MADC_E_MALFORMED: c_int = -7;
/// The MAD is a response that reports a failure, so it holds no attribute.
pub const MADC_E_REFUSED: c_int = -8;
/// The port could not be read.
pub const MADC_E_UNREAD: c_int = -9;
/// There is no such record or count.
pub const MADC_E_ABSENT: c_int = -10;

/// Send the packet, and poll again.
pub const MADC_SEND: c_int = 1;
/// Wait for a MAD, but not past the time that was given.
pub const MADC_WAIT: c_int = 2;
/// The buffer now holds the response. Send it back the way that the request came.
pub const MADC_REPLY: c_int = 3;
/// The MAD is for the node's other programs, if it has any.
pub const MADC_PASS_ON: c_int = 4;
/// Send nothing.
pub const MADC_SILENCE: c_int = 5;

/// A value, or one of the negative codes.
pub(super) type Coded<T = c_int> = Result<T, c_int>;

/// Runs the body of an entry point.
pub(super) fn code(body: impl FnOnce() -> Coded) -> c_int {
    body().unwrap_or_else(|error| error)
}

/// Words for an error code, which last as long as the program. It is never null.
#[unsafe(no_mangle)]
pub extern "C" fn madc_strerror(code: c_int) -> *const c_char {
    let words = match code {
        0.. => c"no error",
        MADC_E_NULL => c"a pointer is null",
        MADC_E_SHORT => c"a buffer is too short",
        MADC_E_UNKNOWN => c"nothing has that name or id",
        MADC_E_RANGE => c"a value is out of range",
        MADC_E_STORAGE => c"the storage was not started for this, or is in use",
        MADC_E_PENDING => c"the task is not done yet",
        MADC_E_MALFORMED => c"not a well-formed MAD",
        MADC_E_REFUSED => c"the request was refused",
        MADC_E_UNREAD => c"the port could not be read",
        MADC_E_ABSENT => c"there is no such record or count",
        _ => c"unknown error",
    };
    words.as_ptr()
}

/// What a constant of C's stands for.
pub(super) fn meaning<C: PartialEq, T: Copy>(table: &[(C, T)], constant: C) -> Coded<T> {
    let found = table.iter().find(|(each, _)| *each == constant);
    found.map(|&(_, value)| value).ok_or(MADC_E_RANGE)
}
