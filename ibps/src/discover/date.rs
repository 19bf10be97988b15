//! The date in a topology file's header.

use std::fmt::{self, Display};

use crate::text::nth_word;

/// Seconds since 1970, shown in UTC as C's `ctime` would.
pub(super) struct Date(pub(super) u64);

impl Display for Date {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (days, seconds) = ((self.0 / 86_400) as u32, (self.0 % 86_400) as u32);
        let (mut year, mut month, mut day) = (1970_u32, 0, days);
        loop {
            let is_leap =
                year.is_multiple_of(4) && (!year.is_multiple_of(100) || year.is_multiple_of(400));
            let length = if month == 1 {
                28 + u32::from(is_leap)
            } else {
                31 - month % 7 % 2
            };
            if day < length {
                break;
            }
            day -= length;
            month = (month + 1) % 12;
            year += u32::from(month == 0);
        }
        write!(
            f,
            "{} {} {:2} {:02}:{:02}:{:02} {year}",
            nth_word("Thu Fri Sat Sun Mon Tue Wed ", days as usize % 7),
            nth_word(
                "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec ",
                month as usize
            ),
            day + 1,
            seconds / 3600,
            seconds / 60 % 60,
            seconds % 60,
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The expected text is from `date -u -d @SECONDS +%c`.
    #[test]
    fn dates_read_as_ctime_gives_them() {
        for (seconds, text) in [
            (0, "Thu Jan  1 00:00:00 1970"),
            (951868799, "Tue Feb 29 23:59:59 2000"),
            (1754496683, "Wed Aug  6 16:11:23 2025"),
            (1798761599, "Thu Dec 31 23:59:59 2026"),
            (4107542400, "Mon Mar  1 00:00:00 2100"),
        ] {
            assert_eq!(Date(seconds).to_string(), text);
        }
    }
}
