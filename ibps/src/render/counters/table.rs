//! The counts at a link's two ends, side by side or in JSON, and what they point to.

use mad_core::perf::{Cause, Counter, Counts, Direction, Judgement};

use crate::base::json::Json;
use crate::base::names::UNKNOWN;
use crate::base::text::{Text, put, text};
use crate::ops::counters::Reading;
use crate::render::table::fit;
use crate::render::{Page, say};

/// The longest name of a count, indented, and a space.
const LABEL: usize = 33;
const COLUMN: usize = 23;

type Test = fn(&Counts, Counter) -> bool;

/// One end of a link.
pub(super) struct Side<'a> {
    pub(super) title: Text,
    pub(super) counts: &'a Counts,
    pub(super) is_from_sysfs: bool,
    /// Why its counts are unknown.
    pub(super) unread: Option<Text>,
}

impl<'a> Side<'a> {
    pub(super) fn of(title: Text, reading: &'a Reading) -> Self {
        Self {
            title,
            counts: &reading.counts,
            is_from_sysfs: reading.is_from_sysfs,
            unread: (reading.failure.as_ref()).map(|failure| failure.message.clone()),
        }
    }
}

pub(super) struct LinkView<'a> {
    pub(super) near: Side<'a>,
    pub(super) far: Option<Side<'a>>,
    /// Whether the counts are the rise over an interval.
    pub(super) is_rise: bool,
}

pub(super) fn cell(counts: &Counts, counter: Counter, is_rise: bool) -> Text {
    let sign = if is_rise { "+" } else { "" };
    match counts.get(counter) {
        None => Text::of(UNKNOWN),
        Some(0) if counts.was_cleared(counter) => text!("cleared"),
        Some(0) if counts.is_saturated(counter) => text!("saturated"),
        Some(value) if counts.is_saturated(counter) || counts.was_cleared(counter) => {
            text!("at least {}{}", sign, value)
        }
        Some(value) => text!("{}{}", sign, value),
    }
}

/// A cause's name in JSON, and its sentence.
fn words(cause: Cause) -> (&'static str, &'static str) {
    match cause {
        Cause::Signal | Cause::Retraining => ("cable", ""),
        Cause::LinkFell => (
            "link_fell",
            "The link fell, as it also does on a reboot or a reset.",
        ),
        Cause::EarlierLink => (
            "earlier_link",
            "An earlier link damages packets before they reach this one.",
        ),
        Cause::Routing => (
            "routing",
            "Routing: the switch has no route for some packets.",
        ),
        Cause::Configuration => (
            "configuration",
            "Configuration: partitions, MTUs or lanes do not match.",
        ),
        Cause::Congestion => (
            "congestion",
            "Congestion: the way ahead of the link is full.",
        ),
        Cause::ManagementLoad => (
            "management_load",
            "Management packets came faster than they could be taken.",
        ),
        _ => (UNKNOWN, ""),
    }
}

impl LinkView<'_> {
    fn sides(&self) -> impl Iterator<Item = &Side<'_>> {
        [Some(&self.near), self.far.as_ref()].into_iter().flatten()
    }

    fn far_counts(&self) -> &Counts {
        self.far.as_ref().map_or(Reading::UNKNOWN, |far| far.counts)
    }

    pub(super) fn judgement(&self) -> Judgement {
        Judgement::of(self.near.counts, self.far_counts())
    }

    fn shows(&self, counter: Counter) -> bool {
        let is_shown = |counts: &Counts| counts.is_raised(counter) || counts.was_cleared(counter);
        is_shown(self.near.counts) || is_shown(self.far_counts())
    }

    /// Whether there is no row to show.
    pub(super) fn is_clean(&self) -> bool {
        !Counter::ALL.iter().any(|&counter| self.shows(counter))
    }

    /// The titles, and a row for each count that is not 0.
    pub(super) fn print_rows(&self, page: &mut Page<'_>) {
        let mut row = |label: Text, cell: &dyn Fn(&Side<'_>) -> Text| {
            let mut line = label.padded(LABEL, ' ');
            line.add(cell(&self.near));
            if let Some(far) = &self.far {
                line = text!("{} {}", line.padded(LABEL + COLUMN, ' '), cell(far));
            }
            say!(page, "{}\n", line);
        };
        row(Text::new(), &|side| fit(side.title.clone(), COLUMN));
        for &counter in Counter::ALL {
            if self.shows(counter) {
                let indent = if counter.detail_of().is_some() {
                    "  "
                } else {
                    ""
                };
                row(text!("{}{}", indent, counter.name()), &|side| {
                    cell(side.counts, counter, self.is_rise)
                });
            }
        }
    }

    /// What could not be read, and a line for each thing that the counts point to.
    pub(super) fn findings(&self) -> Text {
        let (mut lines, judgement) = (Text::new(), self.judgement());
        for side in self.sides() {
            if let Some(reason) = &side.unread {
                let title = fit(side.title.clone(), COLUMN);
                put!(lines, "Unknown at {}: {}.\n", title, reason);
            }
        }
        let arriving =
            |side: &Side<'_>| text!("damages what {} receives", fit(side.title.clone(), 40));
        if let Some(direction) = judgement.cable() {
            let fault = match (direction, &self.far) {
                (Direction::ToFar, Some(far)) => arriving(far),
                (Direction::ToNear | Direction::ToFar, _) => arriving(&self.near),
                (Direction::Both, _) => text!("damages bits in both directions"),
                (Direction::Unknown, _) => text!("is marginal: the link had to retrain"),
            };
            put!(lines, "The cable {}.\n", fault);
        }
        for &cause in Cause::ALL {
            let (_, sentence) = words(cause);
            if judgement.points_to(cause) && !sentence.is_empty() {
                put!(lines, "{}\n", sentence);
            }
        }
        lines
    }

    pub(super) fn write_json(&self, json: &mut Json) {
        json.open("counters", '{');
        write_side(json, "port", Some(&self.near));
        write_side(json, "peer", self.far.as_ref());
        let judgement = self.judgement();
        json.open("points_to", '[');
        for &cause in Cause::ALL {
            let is_repeat = cause == Cause::Retraining && judgement.points_to(Cause::Signal);
            if judgement.points_to(cause) && !is_repeat {
                json.string("", words(cause).0);
            }
        }
        json.close(']');
        let direction = judgement.cable().map(|direction| match direction {
            Direction::ToNear => "to_port",
            Direction::ToFar => "to_peer",
            Direction::Both => "both",
            Direction::Unknown => UNKNOWN,
        });
        json.string_or_null("cable", direction);
        json.close('}');
    }
}

fn write_side(json: &mut Json, key: &str, side: Option<&Side<'_>>) {
    let Some(side) = side else {
        return json.null(key);
    };
    json.open(key, '{');
    let source = if side.is_from_sysfs { "sysfs" } else { "agent" };
    json.string_or_null("source", side.unread.is_none().then_some(source));
    json.string_or_null("unread", side.unread.as_deref());
    json.open("counts", '{');
    for &counter in Counter::ALL {
        match side.counts.get(counter) {
            Some(value) => json.raw(counter.name(), Text::of(value)),
            None => json.null(counter.name()),
        }
    }
    json.close('}');
    for (key, is_listed) in [
        ("saturated", Counts::is_saturated as Test),
        ("cleared", Counts::was_cleared),
    ] {
        json.open(key, '[');
        for &counter in Counter::ALL {
            if is_listed(side.counts, counter) {
                json.string("", counter.name());
            }
        }
        json.close(']');
    }
    json.close('}');
}
