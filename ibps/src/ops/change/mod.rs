//! Changing ports: they are found, mad-core guards and changes them as a batch, and each gets a
//! result.

mod admission;
mod holding;
mod outcome;
mod undo;

use mad_core::port::{Action, End, Options, Outcome, Setting, Until, Vacancy};
use mad_core::types::Lid;

pub(super) use outcome::result_of;
pub(crate) use outcome::{Changed, ChangedPort};
pub(crate) use undo::WayBack;

use holding::Holding;

use super::hardware;
use super::report::PortsReport;
use super::result::PortResult;
use super::run::{Run, members_of};
use crate::args::PortCommand;
use crate::base::built;
use crate::base::facts::is_plane;
use crate::base::failure::{Fallible, Kind};
use crate::base::text::{Escaped, Text, text};
use crate::fabric::Fabric;
use crate::locate::{Lane, Located, Locator, Purpose, lanes_of};

/// How long a link has before a new rate is rolled back. HDR on active copper can take this long.
const TRAINING_MS: u32 = 120_000;

pub(crate) struct ChangeReport {
    pub(crate) ports: PortsReport<Option<Changed>>,
    pub(crate) way_back: WayBack,
    pub(crate) is_dry_run: bool,
    /// Whether the far ends of cables were to be disabled.
    pub(crate) is_fence: bool,
    /// If any ports were taken on a baseline's word: how many, and the file.
    pub(crate) on_trust: Option<(usize, Text)>,
}

impl ChangeReport {
    /// How many cables were changed as asked. The planes of an adapter's port are one.
    pub(crate) fn cables_written(&self) -> usize {
        let is_written = |port: &&ChangedPort| {
            port.is_good() && port.particulars.as_ref().is_some_and(|it| it.has_written)
        };
        let (mut count, mut adapters) = (0, Vec::new());
        for port in self.ports.ports.iter().filter(is_written) {
            let far = port.seen.far.as_ref().ok();
            let adapter = far.filter(|far| is_plane(&far.node, &far.rates()));
            let guid = adapter.map(|far| far.node.node_guid());
            count += usize::from(guid.is_none_or(|guid| !adapters.contains(&guid)));
            adapters.extend(guid);
        }
        count
    }
}

pub(crate) fn run(fabric: &mut Fabric<'_>, task: &PortCommand) -> Fallible<ChangeReport> {
    let spent_ms = hardware::wait_for(fabric, task, true)?;
    let mut options = Options::DEFAULT;
    (options.force, options.dry_run) = (task.force, task.dry_run);
    options.until = task.wait.map(|wait| wait.until);
    options.wait_ms = hardware::time_left(task, None, spent_ms);
    // However late the adapter came, a new rate gets its whole time to train.
    options.rollback_ms = Some(hardware::time_left(task, Some(TRAINING_MS), 0));

    let purpose = Purpose::Change {
        change: &task.change,
        waits: task.wait.is_some(),
    };
    let via = &fabric.settings.via;
    let locator = &mut Locator::new(fabric, via, purpose);
    let mut ports = locator.find(&task.address)?;
    for lane in ports.iter().flat_map(|port| &port.lanes) {
        lane.check_key_is_sent(&task.change)?;
    }
    let deadline = locator.fabric.now().after(options.wait_ms);
    let holding = Holding::take(locator.fabric, task, &mut ports);
    let at_least = task
        .at_least
        .map(|count| count.saturating_sub(holding.ready_count(task)));
    let mut run = guarded(locator, &ports, task, options, at_least)?;
    if built::WALK && wants_other_routes(&run) {
        locator.avoid_cables(&mut lanes_of(&mut ports))?;
        run = guarded(locator, &ports, task, options, at_least)?;
    }
    write(locator, &ports, &mut run)?;
    if (run.batch.members().iter()).any(|member| member.control().placeholder_fields().0) {
        // The placeholder took a walk. After a signal, the addresses stay as they were.
        let _ = locator.settle_addresses(&mut lanes_of(&mut ports));
    }

    let lanes: Vec<&Lane> = ports.iter().flat_map(|port| &port.lanes).collect();
    let review = match built::WALK {
        true => admission::review(locator, &lanes, &run, &task.change),
        false => admission::Review::default(),
    };

    let way_back = undo::way_back(locator, &ports, &run, task, &review.closed());
    let result_of_lane = |(lane, index): (&Lane, usize)| {
        let mut result = result_of(&run, index, lane, own_options(lane, task, options));
        review.amend(index, &mut result);
        result
    };
    let mut indices = 0..;
    let mut result_of_port = |port: &Located| {
        PortResult::of_lanes(
            port.lanes
                .iter()
                .zip(&mut indices)
                .map(result_of_lane)
                .collect(),
        )
    };
    let mut results = ports.iter().filter_map(&mut result_of_port).collect();
    holding.finish(locator.fabric, task, deadline, &mut results)?;
    note_other_planes(locator.fabric, task, &ports);
    let (absent, coverage) = (locator.absent.clone(), locator.coverage.clone());
    let on_trust = lanes
        .iter()
        .filter(|lane| lane.saved_peer.is_some())
        .count();
    let baseline = (locator.fabric.settings.baseline.as_ref()).filter(|_| on_trust > 0);
    Ok(ChangeReport {
        ports: PortsReport::new(results, absent, coverage, task, Kind::WaitExpired),
        way_back,
        is_dry_run: task.dry_run,
        is_fence: task.address.peer && task.change.action == Some(Action::Disable),
        on_trust: baseline.map(|baseline| (on_trust, baseline.path.clone())),
    })
}

/// A switch port may be one plane of a cable, whose other planes the change leaves as they are.
fn note_other_planes(fabric: &mut Fabric<'_>, task: &PortCommand, ports: &[Located]) {
    for lane in ports
        .iter()
        .flat_map(|port| &port.lanes)
        .filter(|_| !task.address.peer)
    {
        if let Ok(far) = lane.survey.far()
            && lane.end().is_some_and(End::is_external)
            && is_plane(&far.node, &far.rates())
        {
            fabric.remark(text!(
                "The cable to {} has other planes, at other switch ports. To mean them all, name the adapter and add peer.",
                Escaped(fabric.settings.names.name(&far.node, &far.description))
            ));
        }
    }
}

/// A port that is enabled on the baseline's word is waited for, also with no `--wait`.
fn own_options(lane: &Lane, task: &PortCommand, mut options: Options) -> Options {
    if admission::is_on_trust(lane, &task.change) {
        options.until.get_or_insert(Until::LinkUp);
    }
    options
}

/// The batch, after its guards and before any Set.
fn guarded(
    locator: &mut Locator<'_, '_>,
    ports: &[Located],
    task: &PortCommand,
    options: Options,
    at_least: Option<usize>,
) -> Fallible<Run> {
    // One LID for several ports is refused whether it is free or not.
    let is_shared = ports.len() > 1 && task.change.values().get(Setting::Lid).is_some();
    let mut members = Vec::new();
    for port in ports {
        let mut change = task.change.clone();
        if let Some((lane, lids)) = (port.lanes.iter()).find_map(|lane| {
            Some((
                lane,
                change.new_lids(lane.end().filter(|end| end.is_up() || end.is_switch())?)?,
            ))
        }) && !(task.force || is_shared)
        {
            change.lid_vacancy = locator.vacancy(lane, lids)?;
        } else if is_shared {
            change.lid_vacancy = Vacancy::Free;
        }
        members.extend(members_of(&port.lanes, &change));
    }
    let lanes = || ports.iter().flat_map(|port| &port.lanes);
    // No number of good links is a reason not to see who comes up on such a port.
    let is_on_trust = lanes().any(|lane| admission::is_on_trust(lane, &task.change));
    let mut run = Run::new(members, options, at_least.filter(|_| !is_on_trust));
    for (member, lane) in run.batch.members_mut().iter_mut().zip(lanes()) {
        member.set_wait(own_options(lane, task, options).until, options.wait_ms);
    }
    Ok(run)
}

fn wants_other_routes(run: &Run) -> bool {
    let mut outcomes = run
        .batch
        .members()
        .iter()
        .map(|member| member.control().outcome());
    outcomes.any(|outcome| matches!(outcome, Some(Outcome::Refused(why)) if why.is_about_route()))
}

/// Drives the batch to its end. A port that insists on a LID is given one that no other has.
fn write(locator: &mut Locator<'_, '_>, ports: &[Located], run: &mut Run) -> Fallible {
    // Each lane, with the index of its port.
    let lanes: Vec<(usize, &Lane)> = (ports.iter().enumerate())
        .flat_map(|(at, port)| port.lanes.iter().map(move |lane| (at, lane)))
        .collect();
    let mut given: Vec<Lid> = Vec::new();
    let mut give = |locator: &mut Locator<'_, '_>, run: &mut Run, index: usize| -> Fallible {
        let (port, lane) = lanes[index];
        let planned = run.batch.members()[index]
            .control()
            .plan()
            .values()
            .get(Setting::Lmc);
        // It must also suit the old LMC, which an undo puts back.
        let lmc = planned
            .map(|lmc| lmc as u8)
            .max(lane.end().map(|end| end.info.lmc().to_u8()));
        let mut others = (run.batch.members().iter().zip(&lanes)).filter(|(_, own)| own.0 != port);
        let hides_ports = others.any(|(other, _)| {
            other.control().has_written() && other.control().plan().action().is_some()
        });
        let lid = locator.free_placeholder(lane, lmc.unwrap_or(0), &given, hides_ports)?;
        given.push(lid);
        for (member, _) in
            (run.batch.members_mut().iter_mut().zip(&lanes)).filter(|(_, own)| own.0 == port)
        {
            member.set_placeholder(Some(lid));
        }
        Ok(())
    };
    for member in run.batch.members_mut() {
        member.set_placeholder(None);
    }
    // Where no walk is needed, it is chosen now, so that the port need not stand still for it.
    for (index, (_, lane)) in lanes.iter().enumerate() {
        let control = run.batch.members()[index].control();
        let may_need_one = control.outcome().is_none() && control.placeholder().is_none();
        let is_down_with_no_lid =
            |end: &End| !(end.is_up() || end.is_switch() || end.info.lid().is_unicast());
        if may_need_one && lane.end().is_some_and(is_down_with_no_lid) {
            give(locator, run, index)?;
        }
    }
    locator.fabric.catch_interrupts();
    while let Some(index) = run.drive(locator.fabric) {
        if let Err(interrupt) = give(locator, run, index) {
            run.stop(&interrupt);
        }
    }
    Ok(())
}
