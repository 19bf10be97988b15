//! The caller's memory. Every pointer that is not a plain reference is checked and used here.

use core::{
    ffi::{CStr, c_char, c_int},
    mem::MaybeUninit,
};

use super::codes::*;

/// An argument that C may have left null.
pub(super) fn given<T>(argument: Option<T>) -> Coded<T> {
    argument.ok_or(MADC_E_NULL)
}

fn check<T>(start: *const T, count: usize) -> Coded<()> {
    match count.checked_mul(size_of::<T>()).map(isize::try_from) {
        _ if start.is_null() => Err(MADC_E_NULL),
        Some(Ok(_)) => Ok(()),
        // Most likely a negative length.
        _ => Err(MADC_E_RANGE),
    }
}

/// # Safety
/// Unless it is null, `start` points to `count` values that nothing changes during `'a`.
pub(super) unsafe fn items<'a, T>(start: *const T, count: usize) -> Coded<&'a [T]> {
    // SAFETY: it is not null or impossibly long, and the caller vouches for the rest.
    check(start, count).map(|()| unsafe { core::slice::from_raw_parts(start, count) })
}

/// # Safety
/// Unless it is null, `start` points to `count` values that nothing else uses during `'a`.
pub(super) unsafe fn items_mut<'a, T>(start: *mut T, count: usize) -> Coded<&'a mut [T]> {
    // SAFETY: it is not null or impossibly long, and the caller vouches for the rest.
    check(start, count).map(|()| unsafe { core::slice::from_raw_parts_mut(start, count) })
}

/// Text that is not UTF-8 names nothing.
///
/// # Safety
/// Unless it is null, `start` points to a C string that nothing changes during `'a`.
pub(super) unsafe fn text<'a>(start: *const c_char) -> Coded<&'a str> {
    check(start, 1)?;
    // SAFETY: it is not null, and the caller vouches for the rest.
    let text = unsafe { CStr::from_ptr(start) };
    text.to_str().map_err(|_| MADC_E_UNKNOWN)
}

/// A buffer that is only written, and so may hold anything.
pub(super) struct Room<'a>(&'a mut [MaybeUninit<u8>]);

impl Room<'_> {
    /// # Safety
    /// Unless it is null, `start` points to `size` bytes that nothing else uses while this lasts.
    pub(super) unsafe fn new(start: *mut u8, size: usize) -> Coded<Self> {
        // SAFETY: any bytes are valid as `MaybeUninit`, and the caller vouches for the rest.
        unsafe { items_mut(start.cast(), size) }.map(Self)
    }

    /// Writes all of `bytes` or none, and returns their number.
    pub(super) fn fill(self, bytes: &[u8]) -> Coded {
        let room = self.0.get_mut(..bytes.len()).ok_or(MADC_E_SHORT)?;
        for (to, &from) in room.iter_mut().zip(bytes) {
            to.write(from);
        }
        Ok(bytes.len() as c_int)
    }
}

/// Copies as many items as fit.
pub(super) fn copy<T>(to: &mut [T], from: impl IntoIterator<Item = T>) {
    to.iter_mut().zip(from).for_each(|(to, from)| *to = from);
}

/// A Rust value in the words of a C struct, behind a tag that says which type is there.
#[repr(C)]
struct Tagged<T> {
    tag: u64,
    value: T,
}

/// The tag of storage that is in use.
const BUSY: u64 = 1;

/// A C struct of `u64`s in which a Rust value lives between calls.
pub(super) trait Storage: Sized {
    /// It holds no pointer to itself and needs no dropping, so C may move or forget it.
    type Value;
    /// A number that zeroed or stale memory is unlikely to hold.
    const TAG: u64;

    /// Where its tag is.
    fn tagged(storage: *mut Self) -> Coded<*mut u64> {
        const {
            assert!(size_of::<Tagged<Self::Value>>() <= size_of::<Self>());
            assert!(align_of::<Tagged<Self::Value>>() <= align_of::<Self>());
        }
        check(storage, 1).map(|()| storage.cast())
    }

    /// # Safety
    /// Unless it is null, `storage` is valid to write, and no call is using it.
    unsafe fn start(storage: *mut Self, value: Self::Value) -> Coded {
        let tagged = Self::tagged(storage)?.cast::<Tagged<Self::Value>>();
        let tag = Self::TAG;
        // SAFETY: it is large and aligned enough, and the caller vouches for the rest.
        unsafe { tagged.write(Tagged { tag, value }) };
        Ok(MADC_OK)
    }

    /// # Safety
    /// Unless it is null, `storage` is valid to read, and only this library has written its tag.
    unsafe fn value<'a>(storage: *const Self) -> Coded<&'a Self::Value> {
        let tag = Self::tagged(storage.cast_mut())?;
        // SAFETY: the tag is that value only after `start`, and while nothing borrows the value mutably.
        unsafe {
            let is_there = *tag == Self::TAG;
            let value = is_there.then(|| &(*tag.cast::<Tagged<Self::Value>>()).value);
            value.ok_or(MADC_E_STORAGE)
        }
    }

    /// Lends the value to `body`. A callback that comes back for it meanwhile is refused.
    ///
    /// # Safety
    /// As for [`value`](Self::value), and it is valid to write.
    unsafe fn change(storage: *mut Self, body: impl FnOnce(&mut Self::Value) -> Coded) -> Coded {
        let tag = Self::tagged(storage)?;
        // SAFETY: the tag shows that the value is there. It lies outside the borrow, and while it is
        // BUSY no second borrow is made.
        unsafe {
            Self::value(storage)?;
            *tag = BUSY;
            let result = body(&mut (*tag.cast::<Tagged<Self::Value>>()).value);
            *tag = Self::TAG;
            result
        }
    }
}
