//! The cases in which a property is not held against ibps.

use std::sync::LazyLock;

use super::words::Words;

macro_rules! excuses {
    ($($name:ident),* $(,)?) => {
        /// docs/testing.md gives the reason for each.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(super) enum Excuse { $($name),* }

        impl Excuse {
            const ALL: &[Self] = &[$(Self::$name),*];
        }
    };
}

excuses! {
    ReplyAlone,
    UnseenGuard,
    UnseenRoute,
    MovingAddress,
    Contested,
    Overtaken,
    Fdr10Unknown,
    TheirFall,
    DownAlready,
    UnseenRetrain,
    CameAndWent,
    BlindGuard,
    TheirOutage,

    SlowNode,
    Echo,
    NeverSeenEnabled,
    LooksLikeOurs,
    RouteMoved,
    CountsAgain,
    NoCode,
    StrayKey,
    BrokenBefore,
    TheirChange,
    RejectsUndo,
    OtherRoute,
    CutOff,
}

impl Excuse {
    /// It is, unless it is among the names in `IBPS_DENY`.
    pub(super) fn is_accepted(self) -> bool {
        static DENIED: LazyLock<Vec<Excuse>> = LazyLock::new(|| {
            let names = std::env::var("IBPS_DENY").unwrap_or_default();
            let excuse = |name| Words::of(name).one_of(Excuse::ALL).expect("an excuse");
            names.split_terminator(',').map(excuse).collect()
        });
        !DENIED.contains(&self)
    }
}

#[test]
fn the_docs_give_the_reason_for_each_excuse_and_for_no_other() {
    let docs = include_str!("../../../../docs/testing.md");
    let (_, table) = docs.split_once("| Excuse |").expect("a table of excuses");
    let rows = table.lines().skip(2).take_while(|row| !row.is_empty());
    let mut listed: Vec<_> = rows.filter_map(|row| row.split('`').nth(1)).collect();
    let mut known: Vec<_> = Excuse::ALL.iter().map(|e| format!("{e:?}")).collect();
    listed.sort_unstable();
    known.sort_unstable();
    assert_eq!(listed, known);
}
