//! Reading a port's counts.

use core::{
    ffi::{c_char, c_int},
    mem::MaybeUninit,
};

use mad_core::{
    exchange::Machine,
    perf::{Depth, Port, Reader},
    route::Route,
    types::{Guid, Key},
};

use super::{codec::madc_route, codes::*, fields::*, ids, memory::*, task::*};

/// One of a port's counts.
#[repr(C)]
pub struct madc_count {
    /// Its field's name.
    pub name: [c_char; MADC_NAME_SIZE],
    /// The count. Data is counted in units of 4 bytes.
    pub value: u64,
    /// Not 0 if it has stopped at its highest value, so that the truth is at least this.
    pub is_saturated: u8,
}

/// Starts a task that reads a port's counts of errors and traffic, in 64 bits where they are offered.
/// The route must be a LID alone: the port's own, or its switch's. Unless `node_guid` is 0, an SMP
/// checks that the LID is that node's. `timeout_ms` is for each try of a request.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn madc_reader_start(
    task: *mut madc_task,
    route: Option<&madc_route>,
    port: u8,
    node_guid: u64,
    timeout_ms: u32,
) -> c_int {
    code(|| {
        let route = given(route)?;
        let Route::Lid(lid) = route.route()? else {
            return Err(MADC_E_RANGE);
        };
        let mut port = Port::new(lid, port);
        port.node = (node_guid != 0).then_some(Guid(node_guid));
        port.key = Key(route.m_key);
        let work = Work::Reader(Reader::new(port, Depth::WithTraffic));
        // SAFETY: the header's contract.
        unsafe { madc_task::start(task, Running::new(work, timeout_ms)?) }
    })
}

/// Gives a MADC_COUNT_* of a finished reading. One that the port lacks, or a detail of a total that is
/// 0, is MADC_E_ABSENT. With MADC_E_UNREAD, madc_task_explain says why.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn madc_reader_count(
    task: *const madc_task,
    counter: c_int,
    count: Option<&mut MaybeUninit<madc_count>>,
) -> c_int {
    code(|| {
        // SAFETY: the header's contract.
        let (count, running) = (given(count)?, unsafe { madc_task::value(task) }?);
        let counts = match &running.work {
            Work::Reader(reader) if reader.is_done() => reader.result().map_err(|_| MADC_E_UNREAD),
            Work::Reader(_) => Err(MADC_E_PENDING),
            Work::Control(_) => Err(MADC_E_STORAGE),
        }?;
        let found = ids::counters().find(|&(id, _)| id == counter);
        let (_, counter) = found.ok_or(MADC_E_UNKNOWN)?;
        count.write(madc_count {
            name: c_name(None, counter.name()),
            value: counts.get(counter).ok_or(MADC_E_ABSENT)?,
            is_saturated: counts.is_saturated(counter).into(),
        });
        Ok(MADC_OK)
    })
}
