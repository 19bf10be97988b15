//! Changing a port, with the guards and the read-back of `ibps`.

use core::ffi::c_int;

use mad_core::{
    port::{Action, Ceiling, Change, Control, Options, Outcome, Setting, Target, Until, Vacancy},
    types::{Key, Lid},
};

use super::{codec::madc_route, codes::*, memory::*, rates::*, task::*};

/// Starts a disabled or sleeping port.
pub const MADC_ACTION_ENABLE: c_int = 1;
/// Stops the port until it is enabled again.
pub const MADC_ACTION_DISABLE: c_int = 2;
/// Retrains the link.
pub const MADC_ACTION_RESET: c_int = 3;
/// Sets PortState to Down, which also retrains the link.
pub const MADC_ACTION_DOWN: c_int = 4;
/// Sets PortState to Armed.
pub const MADC_ACTION_ARM: c_int = 5;
/// Sets PortState to Active.
pub const MADC_ACTION_ACTIVATE: c_int = 6;

const ACTIONS: &[(c_int, Action)] = &[
    (MADC_ACTION_ENABLE, Action::Enable),
    (MADC_ACTION_DISABLE, Action::Disable),
    (MADC_ACTION_RESET, Action::Reset),
    (MADC_ACTION_DOWN, Action::Down),
    (MADC_ACTION_ARM, Action::Arm),
    (MADC_ACTION_ACTIVATE, Action::Activate),
];

/// Waits for the physical link.
pub const MADC_UNTIL_LINK_UP: c_int = 1;
/// Waits for the Active state.
pub const MADC_UNTIL_ACTIVE: c_int = 2;

const UNTILS: &[(c_int, Until)] = &[
    (MADC_UNTIL_LINK_UP, Until::LinkUp),
    (MADC_UNTIL_ACTIVE, Until::Active),
];

/// LinkSpeedEnabled.
pub const MADC_SETTING_SPEED: c_int = 1;
/// LinkSpeedExtEnabled.
pub const MADC_SETTING_EXT_SPEED: c_int = 2;
/// LinkSpeedExtEnabled2.
pub const MADC_SETTING_EXT_SPEED2: c_int = 3;
/// The FDR10 bit of Mellanox's ExtendedPortInfo.
pub const MADC_SETTING_FDR10: c_int = 4;
/// LinkWidthEnabled.
pub const MADC_SETTING_WIDTH: c_int = 5;
/// OperationalVLs.
pub const MADC_SETTING_VLS: c_int = 6;
/// NeighborMTU.
pub const MADC_SETTING_MTU: c_int = 7;
/// The LID.
pub const MADC_SETTING_LID: c_int = 8;
/// MasterSMLID.
pub const MADC_SETTING_SM_LID: c_int = 9;
/// LMC.
pub const MADC_SETTING_LMC: c_int = 10;
/// The M_Key.
pub const MADC_SETTING_M_KEY: c_int = 11;
/// M_KeyLeasePeriod.
pub const MADC_SETTING_M_KEY_LEASE: c_int = 12;
/// M_KeyProtectBits.
pub const MADC_SETTING_M_KEY_PROTECT: c_int = 13;

const SETTINGS: &[(c_int, Setting)] = &[
    (MADC_SETTING_SPEED, Setting::Speed),
    (MADC_SETTING_EXT_SPEED, Setting::ExtSpeed),
    (MADC_SETTING_EXT_SPEED2, Setting::ExtSpeed2),
    (MADC_SETTING_FDR10, Setting::Fdr10),
    (MADC_SETTING_WIDTH, Setting::Width),
    (MADC_SETTING_VLS, Setting::VirtualLanes),
    (MADC_SETTING_MTU, Setting::Mtu),
    (MADC_SETTING_LID, Setting::Lid),
    (MADC_SETTING_SM_LID, Setting::SmLid),
    (MADC_SETTING_LMC, Setting::Lmc),
    (MADC_SETTING_M_KEY, Setting::MKey),
    (MADC_SETTING_M_KEY_LEASE, Setting::MKeyLease),
    (MADC_SETTING_M_KEY_PROTECT, Setting::MKeyProtect),
];

/// The port was read back, and is as asked.
pub const MADC_OUTCOME_DONE: c_int = 0;
/// The port accepted the Set, which took away the route by which it could be read back.
pub const MADC_OUTCOME_ACCEPTED: c_int = 1;
/// A dry run found nothing to refuse. This and the two before it are success.
pub const MADC_OUTCOME_PLANNED: c_int = 2;
/// The port could not be read. No Set was sent.
pub const MADC_OUTCOME_UNREAD: c_int = 3;
/// A guard refused. No Set was sent.
pub const MADC_OUTCOME_REFUSED: c_int = 4;
/// The port answered the Set with a bad status, and is not as asked.
pub const MADC_OUTCOME_REJECTED: c_int = 5;
/// The port is not as asked, although it did not object.
pub const MADC_OUTCOME_NOT_TAKEN: c_int = 6;
/// The port took a speed or width, and something put the old one back.
pub const MADC_OUTCOME_REVERTED: c_int = 7;
/// Another node now answers on the route.
pub const MADC_OUTCOME_OTHER_NODE: c_int = 8;
/// The link did not come up in time.
pub const MADC_OUTCOME_WAIT_EXPIRED: c_int = 9;
/// The link did not return until the old speeds and widths were put back.
pub const MADC_OUTCOME_ROLLED_BACK: c_int = 10;
/// They were put back, and still it did not return.
pub const MADC_OUTCOME_ROLLED_BACK_DOWN: c_int = 11;
/// The link did not return, and the old values were not all seen to be restored.
pub const MADC_OUTCOME_ROLLBACK_FAILED: c_int = 12;
/// Somebody else disabled or altered the port meanwhile.
pub const MADC_OUTCOME_OVERTAKEN: c_int = 13;
/// The rest is as asked, but FDR10 may still be enabled.
pub const MADC_OUTCOME_FDR10_UNKNOWN: c_int = 14;
/// A Set was sent, and nothing shows what it did.
pub const MADC_OUTCOME_UNKNOWN: c_int = 15;

/// A field to write, with its value as on the wire.
#[repr(C)]
pub struct madc_setting {
    /// A MADC_SETTING_*.
    pub setting: c_int,
    /// Its new value.
    pub value: u64,
}

/// What to change at a port, and how. Start from zeros, which keep every guard and ask for nothing.
#[repr(C)]
pub struct madc_change {
    /// A MADC_ACTION_*, or 0.
    pub action: c_int,
    /// A MADC_UNTIL_*, or 0. With one, a link that does not return after a change of speed or width
    /// gets its old values back.
    pub until: c_int,
    /// How long to wait for that, or 0 for a minute.
    pub wait_ms: u32,
    /// The highest speed to enable: a MADC_SPEED_*, MADC_HIGHEST or 0.
    pub speed: u16,
    /// The highest width to enable: a MADC_WIDTH_*, MADC_HIGHEST or 0.
    pub width: u16,
    /// Not 0 to override the guards that can be overridden.
    pub force: u8,
    /// Not 0 to plan and guard, and send no Set.
    pub dry_run: u8,
    /// Not 0 if you know that no other port has a LID that this one would get. Otherwise a guard
    /// refuses a new LID.
    pub lid_is_free: u8,
    /// Not 0 if the route leaves by one plane of a multi-plane port, and so needs all of its planes.
    pub by_plane: u8,
    /// Fields to write. It may be null if there are none.
    pub settings: *const madc_setting,
    /// Their number.
    pub setting_count: usize,
}

fn optional<T: Copy>(table: &[(c_int, T)], constant: c_int) -> Coded<Option<T>> {
    (constant != 0)
        .then(|| meaning(table, constant))
        .transpose()
}

fn ceiling<T: Copy>(table: &[(u16, T)], constant: u16) -> Coded<Option<Ceiling<T>>> {
    Ok(match constant {
        0 => None,
        MADC_HIGHEST => Some(Ceiling::Max),
        _ => Some(Ceiling::At(meaning(table, constant)?)),
    })
}

impl madc_change {
    fn change(&self, settings: &[madc_setting]) -> Coded<Change> {
        let mut change = Change::new(optional(ACTIONS, self.action)?);
        if self.lid_is_free != 0 {
            change.lid_vacancy = Vacancy::Free;
        }
        if let Some(speed) = ceiling(SPEEDS, self.speed)? {
            change.limit_speed(speed);
        }
        if let Some(width) = ceiling(WIDTHS, self.width)? {
            change.limit_width(width);
        }
        for each in settings {
            let setting = meaning(SETTINGS, each.setting)?;
            change.set(setting, each.value).map_err(|_| MADC_E_RANGE)?;
        }
        Ok(change)
    }

    fn options(&self) -> Coded<Options> {
        let mut options = Options::DEFAULT;
        options.until = optional(UNTILS, self.until)?;
        (options.force, options.dry_run) = (self.force != 0, self.dry_run != 0);
        if self.wait_ms != 0 {
            options.wait_ms = self.wait_ms;
        }
        Ok(options)
    }
}

/// Starts a task that reads a port, plans and guards the change, writes it and reads it back. On an
/// adapter, port 0 is the one that the route arrives by. `timeout_ms` is for each try of a request.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn madc_control_start(
    task: *mut madc_task,
    route: Option<&madc_route>,
    port: u8,
    change: Option<&madc_change>,
    timeout_ms: u32,
) -> c_int {
    code(|| {
        let (route, change) = (given(route)?, given(change)?);
        let settings = match change.setting_count {
            0 => &[],
            // SAFETY: the header's contract.
            count => unsafe { items(change.settings, count) }?,
        };
        let mut target = Target::new(route.route()?, port);
        target.key = (route.m_key != 0).then_some(Key(route.m_key));
        target.source = Lid(route.source_lid);
        target.by_plane = change.by_plane != 0;
        let control = Control::new(target, change.change(settings)?, change.options()?);
        // SAFETY: the header's contract.
        unsafe { madc_task::start(task, Running::new(Work::Control(control), timeout_ms)?) }
    })
}

fn finished(running: &Running) -> Coded<(&Control, Outcome)> {
    match &running.work {
        Work::Control(control) => Ok((control, control.outcome().ok_or(MADC_E_PENDING)?)),
        Work::Reader(_) => Err(MADC_E_STORAGE),
    }
}

/// How the change ended: a MADC_OUTCOME_*. madc_task_explain has the reason in words.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn madc_control_outcome(task: *const madc_task) -> c_int {
    code(|| {
        // SAFETY: the header's contract.
        let (_, outcome) = finished(unsafe { madc_task::value(task) }?)?;
        Ok(match outcome {
            Outcome::Done => MADC_OUTCOME_DONE,
            Outcome::Accepted => MADC_OUTCOME_ACCEPTED,
            Outcome::Planned => MADC_OUTCOME_PLANNED,
            Outcome::Unread(_) => MADC_OUTCOME_UNREAD,
            Outcome::Refused(_) => MADC_OUTCOME_REFUSED,
            Outcome::Rejected(_) => MADC_OUTCOME_REJECTED,
            Outcome::NotTaken => MADC_OUTCOME_NOT_TAKEN,
            Outcome::Reverted => MADC_OUTCOME_REVERTED,
            Outcome::OtherNode => MADC_OUTCOME_OTHER_NODE,
            Outcome::WaitExpired => MADC_OUTCOME_WAIT_EXPIRED,
            Outcome::RolledBack { link_up: true } => MADC_OUTCOME_ROLLED_BACK,
            Outcome::RolledBack { link_up: false } => MADC_OUTCOME_ROLLED_BACK_DOWN,
            Outcome::RollbackFailed => MADC_OUTCOME_ROLLBACK_FAILED,
            Outcome::Overtaken => MADC_OUTCOME_OVERTAKEN,
            Outcome::Fdr10Unknown => MADC_OUTCOME_FDR10_UNKNOWN,
            _ => MADC_OUTCOME_UNKNOWN,
        })
    })
}

/// Copies out the PortInfo that a finished change read last, and returns its size. It holds the M_Key.
/// The result is MADC_E_UNREAD if the port has not answered since the last Set, or another node has.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn madc_control_port_info(
    task: *const madc_task,
    data: *mut u8,
    size: usize,
) -> c_int {
    code(|| {
        // SAFETY: the header's contract.
        let (room, running) = unsafe { (Room::new(data, size)?, madc_task::value(task)?) };
        let (control, outcome) = finished(running)?;
        let end = control.latest().filter(|_| outcome != Outcome::OtherNode);
        room.fill(end.ok_or(MADC_E_UNREAD)?.info.as_bytes())
    })
}
