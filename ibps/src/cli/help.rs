//! `--help`: one screen, with only what this build has.

use crate::base::built::{COUNTERS, JSON, LISTS, WALK};
use crate::base::text::Text;

const ALWAYS: bool = true;

/// Each piece of the text, and whether this build shows it.
#[rustfmt::skip]
const PIECES: &[(bool, &str)] = &[
    (ALWAYS,   "ibps                                  list the local ports\n"),
    (ALWAYS,   "ibps check                            is each rail Active, at its best rate?\n"),
    (ALWAYS,   "ibps all enable --until active        bring every rail back\n"),
    (ALWAYS,   "ibps mlx5_0/1                         both ends of a link, and what is wrong\n"),
    (COUNTERS, "ibps mlx5_0/1 counters                its error counts\n"),
    (ALWAYS,   "ibps mlx5_0/1 speed edr reset --wait  cap it; rolled back if it does not train\n"),
    (WALK,     "ibps -N node07 peer disable           fence a host at its switches\n"),
    (WALK,     "ibps discover --problems              what is wrong in the fabric; needs no SM\n"),
    (WALK,     "ibps sm                               is a subnet manager alive?\n"),
    (ALWAYS,   "ibps mlx5_0 add-smi                   make a ConnectX-8 manageable\n"),
    (ALWAYS,   "\nUsage:  ibps TARGET"),
    (WALK,     " [peer]"),
    (ALWAYS,   " [OP... | check"),
    (COUNTERS, " | counters [clear]"),
    (ALWAYS,   "]\nTARGET: all | DEV | DEV/PORT | ib0"),
    (LISTS,    " | mlx5_[0-7]"),
    (ALWAYS,   " | LID PORT | -D 0,1,3 PORT\n        | -G GUID PORT"),
    (WALK,     " | -N NAME [PORT]"),
    (WALK && LISTS, " | -N gpu[01-16]"),
    (LISTS,    "   PORT: 1-8,12 | all"),
    (ALWAYS,   "\nOP:     enable disable reset   width 1x|2x|4x|8x|12x|max   mtu 4096\n"),
    (ALWAYS,   "        speed sdr|ddr|qdr|fdr10|fdr|edr|hdr|ndr|xdr|max\n"),
    (ALWAYS,   "check:  --rate GBPS"),
    (COUNTERS, "  --interval SECONDS"),
    (WALK,     "  --baseline FILE (saved by discover)"),
    (ALWAYS,   "\n--wait[=SECONDS]  --until linkup|active  --at-least N  --dry-run  --force\n"),
    (JSON,     "--json  "),
    (ALWAYS,   "-C DEV  -P N (the local port)  -y KEY     The rest is in: man ibps\n"),
    (ALWAYS,   "Exit:   0 done, 1 failed, 2 bad command, 3 refused, 4 unknown or incomplete,\n        "),
    (WALK,     "5 duplicate GUID, "),
    (ALWAYS,   "6 not healthy\n"),
];

pub(super) fn help() -> Text {
    let mut help = Text::new();
    for &(_, piece) in PIECES.iter().filter(|(is_built, _)| *is_built) {
        help.add(piece);
    }
    help
}
