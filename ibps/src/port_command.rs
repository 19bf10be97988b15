//! Querying, waiting for and changing one port.

use mad_core::port::{
    Change, Control, Options, Outcome as Ending, Plan, Refusal, Scope, Vendor, check,
};

use crate::args::PortCommand;
use crate::failure::{Kind, Outcome};
use crate::host::Task;
use crate::locate::{Attempt, locate, read_failure, second_route};
use crate::render::{self, states};
use crate::session::{Session, note};
use crate::text::{Text, text};

impl Task for Control {
    fn progress(&self) -> Option<Text> {
        let state = self
            .latest()
            .map_or_else(|| text!("no answer"), |end| states(&end.info));
        self.is_waiting()
            .then(|| text!("Waiting for the link: {}", state))
    }
}

#[inline(never)]
pub(crate) fn run(session: &mut Session<'_>, command: &PortCommand) -> Outcome {
    let is_change = !command.change.is_empty();
    if session.settings.json {
        session
            .json()
            .string("command", if is_change { "change" } else { "query" });
    }
    let waits = command.options.until.is_some();
    let mut scope = if is_change {
        Scope::for_change(&command.change)
    } else {
        Scope::LINK
    };
    if waits && scope.vendor == Vendor::Never {
        scope.vendor = Vendor::IfKnown;
    }
    let mut attempt = locate(session, &command.address, scope, is_change)?;
    if let Err(error) = attempt.survey.near() {
        return Err(read_failure(session, &attempt, error));
    }
    if is_change {
        return change(session, &mut attempt, &command.change, command.options);
    }
    let mut waited = Ok(());
    if waits && !command.options.dry_run {
        waited = wait(session, &mut attempt, command.options);
        if attempt.channel.failure.is_some() {
            return waited;
        }
    }
    let address = introduce(session, &attempt);
    let near = attempt
        .survey
        .near()
        .map_err(|error| read_failure(session, &attempt, error))?;
    render::link::print(session, &attempt.survey, near, &address);
    waited
}

/// Gives the port's address, and says in JSON how it was reached.
fn introduce(session: &mut Session<'_>, attempt: &Attempt) -> Text {
    let address = attempt.address(session);
    if session.settings.json {
        let local_port = session.host.name(attempt.channel.via);
        let json = session.json();
        json.string("local_port", &local_port);
        json.string("address", &address);
    }
    address
}

/// Waits for the link, and then reads both its ends again.
#[inline(never)]
fn wait(session: &mut Session<'_>, attempt: &mut Attempt, options: Options) -> Outcome {
    let mut control = Control::after(attempt.survey.clone(), Change::new(None), options);
    session.drive(&mut attempt.channel, &mut control)?;
    let result = judge(session, attempt, &control, &attempt.address(session));
    attempt.survey = attempt.survey.repeated(attempt.survey.scope());
    session.drive(&mut attempt.channel, &mut attempt.survey)?;
    result
}

fn judge(session: &Session<'_>, attempt: &Attempt, control: &Control, address: &Text) -> Outcome {
    let read = match control.outcome() {
        Some(Ending::Unread(error)) => Err(error),
        _ => control.survey().near(),
    };
    render::outcome::judge(
        session,
        control,
        read.map_err(|error| read_failure(session, attempt, error))?,
        address,
    )
}

#[inline(never)]
fn change(
    session: &mut Session<'_>,
    attempt: &mut Box<Attempt>,
    change: &Change,
    options: Options,
) -> Outcome {
    if !options.force
        && let Some(end) = attempt.end()
        && let Ok(plan) = Plan::new(end, change)
        && let Err(Refusal::DisablesOwnRoute | Refusal::RetrainsOwnRoute) =
            check(&attempt.survey, change, &plan)
        && let Some(second) = second_route(session, attempt)?
    {
        *attempt = second;
        let address = attempt.address(session);
        note!(
            session,
            "The route needs this port, so a second route was used: {}",
            address
        );
    }
    let mut control = Control::after(attempt.survey.clone(), change.clone(), options);
    session.system.catch_interrupts();
    let driven = session.drive(&mut attempt.channel, &mut control);
    let address = introduce(session, attempt);
    let mut result = driven.and_then(|()| judge(session, attempt, &control, &address));
    let Ok(before) = control.survey().near() else {
        return result;
    };
    render::change::print(session, &control, before, options, &address);
    if let Err(failure) = &mut result
        && control.has_written()
    {
        let cut_short = control.outcome().is_none();
        if cut_short && !control.is_waiting() && failure.kind != Kind::Interrupted {
            failure.kind = Kind::Unknown;
            failure.message.add("; the outcome is unknown");
        }
        if cut_short || matches!(failure.kind, Kind::RollbackFailed | Kind::WaitExpired) {
            render::change::add_undo(
                session,
                &mut failure.message,
                control.plan(),
                before,
                &address,
            );
        }
    }
    result
}
