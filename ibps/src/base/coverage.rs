//! What a command was asked about and could not examine.
//!
//! A verdict covers all that was asked about, so anything that is missed keeps the exit code from 0.

use super::failure::{FailureDetail, Fallible, Kind};
use super::names::fold_texts;
use super::text::{Text, put, text};

/// The ports, planes and fabrics that were missed. By default, none.
#[derive(Clone, Default)]
pub(crate) struct Coverage {
    missed: Vec<Missed>,
}

/// All that was missed for one reason.
#[derive(Clone)]
struct Missed {
    names: Vec<Text>,
    why: Text,
}

impl Coverage {
    /// Notes that `name`, such as "mlx5_1/1", was not examined. `why` is a clause with no full stop.
    pub(crate) fn miss(&mut self, name: Text, why: Text) {
        match self.missed.iter_mut().find(|missed| missed.why == why) {
            Some(missed) if missed.names.contains(&name) => {}
            Some(missed) => missed.names.push(name),
            None => self.missed.push(Missed {
                names: vec![name],
                why,
            }),
        }
    }

    pub(crate) fn is_whole(&self) -> bool {
        self.missed.is_empty()
    }

    /// The verdict on all that was asked about, given that on what was examined.
    ///
    /// A miss makes it exit 4, unless its code is higher or it says that nothing was done.
    pub(crate) fn judge(&self, examined: Fallible) -> Fallible {
        if self.is_whole() {
            return examined;
        }
        let missed = self.words();
        Err(match examined {
            Ok(()) => FailureDetail::new(Kind::Incomplete, missed),
            Err(failure) => {
                let kind = match failure.kind.exit_code() {
                    1 => Kind::Incomplete,
                    _ => failure.kind,
                };
                // On a line of its own, since the message may end in a command to paste.
                let mut whole = FailureDetail::new(kind, text!("{}\n{}", &failure.message, missed));
                whole.remedies = failure.remedies;
                whole
            }
        })
    }

    /// Such as "not examined: mlx5_[1-2]/1 (no permission)".
    pub(crate) fn words(&self) -> Text {
        let mut words = text!("not examined:");
        for (index, missed) in self.missed.iter().enumerate() {
            let separator = if index == 0 { " " } else { "; " };
            put!(
                words,
                "{}{} ({})",
                separator,
                fold_texts(&missed.names),
                &missed.why
            );
        }
        words
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::failure::failure;

    fn missing(misses: &[(&str, &str)]) -> Coverage {
        let mut coverage = Coverage::default();
        for &(name, why) in misses {
            coverage.miss(Text::of(name), Text::of(why));
        }
        coverage
    }

    #[test]
    fn a_miss_is_exit_4_unless_there_is_worse_or_nothing_was_done() {
        let code = |examined| {
            missing(&[("a", "b")])
                .judge(examined)
                .unwrap_err()
                .kind
                .exit_code()
        };
        assert_eq!(code(Ok(())), 4);
        assert_eq!(code(Err(failure!(NoAnswer, ""))), 4);
        assert_eq!(code(Err(failure!(Refused, ""))), 3);
        assert_eq!(code(Err(failure!(Unhealthy, ""))), 6);
        assert!(missing(&[]).judge(Ok(())).is_ok());
    }

    #[test]
    fn a_reason_is_said_once_with_its_names() {
        let coverage = missing(&[("a", "x"), ("b", "y"), ("c", "x"), ("a", "x")]);
        let failure = coverage.judge(Err(failure!(Unhealthy, "bad"))).unwrap_err();
        assert_eq!(&*failure.message, "bad\nnot examined: a,c (x); b (y)");
    }
}
