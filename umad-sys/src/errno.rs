//! Error numbers.

use core::fmt;

/// The `errno` of a failed call.
///
/// The constants have the values of the architecture being built for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Errno(pub i32);

macro_rules! known_errors {
    ($($name:ident $words:literal,)*) => {
        impl Errno {
            $(
                #[doc = concat!("Shown as \"", $words, "\".")]
                pub const $name: Self = Self(libc::$name);
            )*

            /// A few words for it, if it is one of the constants.
            pub fn words(self) -> Option<&'static str> {
                match self {
                    $(Self::$name => Some($words),)*
                    _ => None,
                }
            }
        }
    };
}

known_errors! {
    EPERM "not permitted",
    ENOENT "no such file",
    EINTR "interrupted",
    EIO "I/O error",
    ENXIO "no such device",
    EBADF "not open",
    EAGAIN "try again",
    ENOMEM "out of memory",
    EACCES "permission denied",
    EBUSY "busy",
    ENODEV "no device",
    ENOTDIR "not a directory",
    EISDIR "is a directory",
    EINVAL "invalid argument",
    EMFILE "too many open files",
    ENOTTY "wrong kind of device",
    EFBIG "too large",
    ENOSPC "no space left",
    EPIPE "broken pipe",
    ENAMETOOLONG "name too long",
    EPROTONOSUPPORT "protocol not supported",
    ETIMEDOUT "timed out",
}

impl Errno {
    /// The error of the libc call that has just failed on this thread.
    pub(crate) fn last() -> Self {
        // SAFETY: libc returns a valid pointer to this thread's errno.
        Self(unsafe { *libc::__errno_location() })
    }

    /// Interprets what a libc call returned.
    pub(crate) fn check(returned: isize) -> Result<usize, Self> {
        match returned {
            0.. => Ok(returned as usize),
            -1 => Err(Self::last()),
            // ibsim's shim returns the negated error and leaves errno alone.
            _ => Err(Self((returned as i32).wrapping_neg())),
        }
    }
}

impl fmt::Display for Errno {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.words() {
            Some(words) => formatter.write_str(words),
            None => write!(formatter, "errno {}", self.0 as u32),
        }
    }
}

impl core::error::Error for Errno {}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn likely_errors_have_words_and_the_rest_a_number() {
        assert_eq!(Errno::EPERM.to_string(), "not permitted");
        assert_eq!(Errno::EACCES.to_string(), "permission denied");
        assert_eq!(Errno::ETIMEDOUT.to_string(), "timed out");
        assert_eq!(Errno(0).to_string(), "errno 0");
        assert_eq!(Errno(0x1_0001).to_string(), "errno 65537");
    }

    #[test]
    fn a_negated_error_is_understood() {
        assert_eq!(Errno::check(-libc::EAGAIN as isize), Err(Errno::EAGAIN));
        assert_eq!(Errno::check(0), Ok(0));
    }
}
