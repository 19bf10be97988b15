//! What must hold in the core build too. `--no-default-features` runs it against that.

use ibps_tests::model::scenes::incumbent::{S2, managed};
use ibps_tests::model::{Health, Phys};

#[test]
fn an_undo_works_after_the_subnet_manager_has_died() {
    for target in ["3 2", "-G 0x0002c9030000b000 2", "-D 0,1,3 2"] {
        let mut host = managed();
        let outcome = host.run(&format!("{target} disable"));
        let (_, undo) = outcome.stdout.rsplit_once("ibps ").expect("an undo");
        host.fabric.set_managers(Health::Dead);
        let undone = host.run(undo.trim_end());
        assert_eq!(undone.code, 0, "{outcome:?}{undone:?}");
        assert_ne!(host.fabric[S2.port(2)].phys(), Phys::Disabled);
    }
}

#[test]
fn a_lid_that_another_port_has_is_refused() {
    let outcome = managed().run("mlx5_0/1 lid 1");
    assert_eq!((outcome.code, outcome.sets().len()), (3, 0), "{outcome:?}");
}
