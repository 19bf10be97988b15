//! A saved topology as the site's expectation. Here, the file itself.

mod fabric;

use ibps_tests::model::scenes::pod;

use crate::support::*;

/// The pod with its baseline, after `change`.
fn changed(change: impl FnOnce(&mut Fabric)) -> Host {
    let mut host = pod::with_baseline();
    change(&mut host.fabric);
    host.fabric.settle();
    host
}
