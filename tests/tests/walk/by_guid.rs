//! Port commands that use the walk: a GUID with no SA, and a second route to a switch.

use ibps_tests::model::scenes::incumbent::{self, H2, S1, S2, SM};
use ibps_tests::model::{Health, Host, Phys};

const S1_GUID: &str = "0x0002c9030000a000";
const S2_GUID: &str = "0x0002c9030000b000";

fn with_manager(health: Health) -> Host {
    let mut host = incumbent::managed();
    host.fabric.set_managers(health);
    host
}

#[test]
fn a_guid_is_found_when_no_sa_answers() {
    for mut host in [
        incumbent::unmanaged(),
        with_manager(Health::Dead),
        with_manager(Health::Frozen),
    ] {
        let outcome = host.run(&format!("-G {S2_GUID} 2 disable"));
        assert_eq!((outcome.code, outcome.sets().len()), (0, 1), "{outcome:?}");
        assert_eq!(host.fabric[S2.port(2)].phys(), Phys::Disabled);
    }
}

#[test]
fn a_query_stops_at_the_first_match_and_a_change_walks_on() {
    let mut host = incumbent::unmanaged();
    let reaches_h2 = |outcome: &ibps_tests::model::Outcome| {
        outcome
            .mads
            .iter()
            .any(|mad| mad.arrival == Some(H2.port(1)))
    };
    let query = host.run(&format!("-G {S1_GUID} 5"));
    assert!(query.code == 0 && !reaches_h2(&query), "{query:?}");
    let change = host.run(&format!("-G {S1_GUID} 5 disable"));
    assert!(change.code == 0 && reaches_h2(&change), "{change:?}");
}

#[test]
fn a_change_to_a_duplicated_guid_is_refused_even_with_force() {
    for (original, copy, routes) in [(S1, S2, ["0,1 ", "0,1,3"]), (SM, H2, ["0,1,4", "0,1,3,2"])] {
        let mut host = incumbent::unmanaged();
        let guid = host.fabric[original].guid;
        host.fabric[copy].set_guid(guid);
        let outcome = host.run(&format!("-G {guid:#018x} 1 reset --force"));
        assert_eq!((outcome.code, outcome.sets().len()), (3, 0), "{outcome:?}");
        assert!(
            routes.iter().all(|route| outcome.stderr.contains(route)),
            "{outcome:?}"
        );
        assert_eq!(host.run(&format!("-G {guid:#018x} 1")).code, 0);
    }
}

#[test]
fn a_guid_that_is_not_found_says_whether_the_walk_was_complete() {
    let mut host = incumbent::unmanaged();
    let absent = host.run("-G 0x0002c90300009999 1");
    assert!(
        absent.code == 1 && !absent.stderr.contains("incomplete"),
        "{absent:?}"
    );
    host.fabric[H2].quirks.silent = true;
    let hidden = host.run("-G 0x0002c90300002001 1");
    assert!(
        hidden.code != 0 && hidden.stderr.contains("incomplete"),
        "{hidden:?}"
    );
}

#[test]
fn a_switchs_arrival_port_is_disabled_over_a_second_route() {
    for (mut host, target) in [
        (incumbent::unmanaged(), "-D 0,1,3".into()),
        (incumbent::unmanaged(), format!("-G {S2_GUID}")),
        (incumbent::managed(), "-D 0,1,3".into()),
    ] {
        let refused = host.run(&format!("{target} 1 disable"));
        assert_eq!((refused.code, refused.sets().len()), (3, 0), "{refused:?}");

        host.fabric.connect(S1.port(7), S2.port(8));
        host.fabric.settle();
        let outcome = host.run(&format!("{target} 1 disable"));
        assert_eq!((outcome.code, outcome.sets().len()), (0, 1), "{outcome:?}");
        assert_eq!(outcome.sets()[0].arrival, Some(S2.port(8)));
        assert_eq!(host.fabric[S2.port(1)].phys(), Phys::Disabled);

        assert_eq!(host.run(&format!("-G {S2_GUID} 1 enable --wait")).code, 0);
        assert!(host.fabric[S2.port(1)].is_up());
    }
}
