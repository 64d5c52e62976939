//! The `nodewise` command line: it finds a source, asks its `QueryService`, and prints the reply.

mod answer;
mod arguments;
mod commands;
mod exit;
mod fail_on;
mod global;
mod session;
mod source;
mod stderr;

use std::{env, process::ExitCode, time::Duration};

use clap::CommandFactory;

use crate::{
    arguments::Arguments,
    commands::Command,
    exit::Exit,
    session::Session,
    stderr::{describe, warn},
};

/// A cluster is millions of small values that one thread makes and another frees, which fragments glibc's heaps.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const WATCH_INTERVAL: Duration = Duration::from_secs(2);

/// Runs the program. `name` is the name that its help shows.
pub fn main(name: &'static str) -> ExitCode {
    // By default freed pages stay resident for a second, which is most of a command's life.
    mimalloc::option_set(mimalloc::sys::mi_option_purge_delay, 0);
    let _ = rustls::crypto::aws_lc_rs::default_provider().install_default();
    let arguments = Arguments::read(name, env::args_os().collect()).unwrap_or_else(|error| error.exit());
    let result = tokio::runtime::Runtime::new().map_err(Into::into).and_then(|runtime| {
        let result = runtime.block_on(run(arguments));
        // Freeing a large cluster object by object takes longer than some answers do.
        std::mem::forget(runtime);
        result
    });
    let exit = result.unwrap_or_else(|error| {
        let exit = Exit::of(&error);
        if exit != Exit::Answered {
            warn(&describe(&error));
        }
        exit
    });
    ExitCode::from(exit as u8)
}

async fn run(arguments: Arguments) -> anyhow::Result<Exit> {
    let command = arguments.command.unwrap_or(Command::Summary);
    if let Command::Snapshot(snapshot) = &command {
        snapshot.ensure_no_source_is_overwritten(&arguments.source)?;
    }
    if let Command::Check(check) = &command {
        return check.run(arguments.source, arguments.global).await;
    }
    let mut session = Session::open(arguments.source, arguments.global, command.needs()).await?;
    let exit = match command.run(&mut session, Arguments::command).await {
        // Standard output was closed early, as by `| head`. `--fail-on` must still decide the exit status.
        Err(error) if session.fail_on().is_some() && Exit::of(&error) == Exit::Answered => Exit::Answered,
        result => result?,
    };
    while session.is_watching() {
        tokio::time::sleep(WATCH_INTERVAL).await;
        match command.run(&mut session, Arguments::command).await {
            // The source may be restarting, and the next round connects again.
            Err(error) if error.is::<tonic::Status>() => session.warn_once(describe(&error)),
            result => drop(result?),
        }
    }
    match session.fail_on() {
        Some(least) if exit == Exit::Answered && !command.decides_fail_on() => {
            let scope = command.fail_on_scope(&session)?;
            let names_rules = matches!(command, Command::Findings(_)) && !scope.rules.is_empty();
            fail_on::check(&session, least, scope, names_rules).await
        }
        _ => Ok(exit),
    }
}
