//! A child process that cannot outlive its handle or this program, and nor can its own children.

use std::io;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};

pub struct Process {
    pub child: Child,
    /// Leads the child's process group, and kills the group when its input closes. The kernel closes that
    /// however this program ends, which no signal handler could promise.
    warden: Child,
}

impl Process {
    pub fn spawn(command: &mut Command) -> io::Result<Self> {
        let mut warden = Command::new("/bin/sh")
            .args(["-c", "read -r line; kill -s KILL 0"])
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .process_group(0)
            .spawn()?;
        match command.process_group(warden.id().cast_signed()).spawn() {
            Ok(child) => Ok(Self { child, warden }),
            Err(error) => warden.wait().and(Err(error)),
        }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        // Waiting closes the warden's input first.
        self.warden.wait().ok();
        self.child.wait().ok();
    }
}
