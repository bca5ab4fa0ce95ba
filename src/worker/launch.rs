//! Starts a worker's process: this program anew, or a copy of this process.

use std::io::{self, PipeReader, PipeWriter};
use std::path::PathBuf;
use std::process::{Child, Command, ExitStatus};

/// The hidden subcommand that runs [`serve`](super::serve).
const SUBCOMMAND: &str = "worker";

/// The outer ends of a worker's standard streams.
pub(super) struct Pipes {
    pub input: PipeWriter,
    pub output: PipeReader,
    pub errors: PipeReader,
}

#[derive(Debug)]
pub(super) enum Process {
    Spawned(Child),
    /// Its number is free for another process once its status has been taken.
    #[cfg(target_os = "linux")]
    Forked(libc::pid_t, Option<ExitStatus>),
}

impl Process {
    /// With `may_fork`, a process of one thread is copied, which saves loading the program and Z3 again.
    pub fn start(may_fork: bool) -> io::Result<(Self, Pipes)> {
        let ((its_input, input), (output, its_output), (errors, its_errors)) = (io::pipe()?, io::pipe()?, io::pipe()?);
        let pipes = Pipes { input, output, errors };
        #[cfg(target_os = "linux")]
        if may_fork && std::fs::read_dir("/proc/self/task").is_ok_and(|threads| threads.count() == 1) {
            // SAFETY: there is no other thread, whose locks the copy could find taken.
            return match unsafe { libc::fork() } {
                -1 => Err(io::Error::last_os_error()),
                0 => {
                    drop(pipes);
                    super::child::serve_as_copy(its_input, its_output, its_errors)
                }
                id => Ok((Self::Forked(id, None), pipes)),
            };
        }
        #[cfg(not(target_os = "linux"))]
        let _ = may_fork;
        let mut command = Command::new(program()?);
        command.arg(SUBCOMMAND).stdin(its_input).stdout(its_output).stderr(its_errors);
        // Ctrl-C is for the parent to handle. A worker that died of it would look like a fault of the graph.
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        Ok((Self::Spawned(command.spawn()?), pipes))
    }

    /// How it ended, if it has. With `wait`, once it has.
    pub fn status(&mut self, wait: bool) -> Option<ExitStatus> {
        match self {
            Self::Spawned(child) if wait => child.wait().ok(),
            Self::Spawned(child) => child.try_wait().ok()?,
            #[cfg(target_os = "linux")]
            Self::Forked(id, ending) => {
                let (mut status, flags) = (0, if wait { 0 } else { libc::WNOHANG });
                // SAFETY: the call only writes `status`.
                if ending.is_none() && unsafe { libc::waitpid(*id, &mut status, flags) } == *id {
                    *ending = Some(std::os::unix::process::ExitStatusExt::from_raw(status));
                }
                *ending
            }
        }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        match self {
            Self::Spawned(child) => _ = child.kill(),
            // SAFETY: `kill` takes plain numbers, and this one is still our child's.
            #[cfg(target_os = "linux")]
            Self::Forked(id, None) => _ = unsafe { libc::kill(*id, libc::SIGKILL) },
            #[cfg(target_os = "linux")]
            Self::Forked(..) => {}
        }
        self.status(true);
    }
}

/// This program, even if its file has been replaced since it started.
fn program() -> io::Result<PathBuf> {
    let path = std::env::current_exe()?;
    Ok(if cfg!(target_os = "linux") && !path.exists() { "/proc/self/exe".into() } else { path })
}
