//! Running the program as a user does, in a folder of its own.

use std::path::PathBuf;
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;

/// An empty folder whose name has a blank and an accent, as users' folders do.
pub struct Desk(TempDir);

/// A finished command.
#[derive(Debug)]
pub struct Ran {
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Desk {
    pub fn new() -> Self {
        Self(TempDir::with_prefix("my désk ").unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> &Self {
        arbiloom_spec::file::write(&self.path(name), contents).unwrap();
        self
    }

    pub fn read(&self, name: &str) -> String {
        fs_err::read_to_string(self.path(name)).unwrap()
    }

    /// `arbiloom` with these arguments, split as a shell would, ready to run here.
    pub fn command(&self, arguments: &str) -> Command {
        self.tool(env!("CARGO_BIN_EXE_arbiloom"), arguments)
    }

    /// Any other program, ready to run here.
    pub fn tool(&self, program: &str, arguments: &str) -> Command {
        let mut command = Command::new(program);
        command.args(shlex::split(arguments).unwrap()).current_dir(self.0.path());
        command
    }

    pub fn run(&self, arguments: &str) -> Ran {
        Ran::of(&mut self.command(arguments))
    }

    /// The standard output of a command that must succeed.
    #[track_caller]
    pub fn ok(&self, arguments: &str) -> String {
        self.run(arguments).exits(0).stdout
    }

    /// The result of a command that must succeed, with `--json` added.
    #[track_caller]
    pub fn json(&self, arguments: &str) -> Value {
        self.run(&format!("{arguments} --json")).exits(0).json()
    }

    /// The message of a command that must exit 2 and print no result.
    #[track_caller]
    pub fn refused(&self, arguments: &str) -> String {
        let ran = self.run(arguments).exits(2);
        assert_eq!(ran.stdout, "");
        ran.stderr
    }
}

impl Ran {
    #[track_caller]
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap_or_else(|error| panic!("cannot run {command:?}: {error}"));
        let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
        Self { status: output.status.code(), stdout: text(&output.stdout), stderr: text(&output.stderr) }
    }

    #[track_caller]
    pub fn exits(self, status: i32) -> Self {
        assert_eq!(self.status, Some(status), "\n{}\n{}", self.stdout, self.stderr);
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}: {}", self.stdout))
    }
}

/// Asserts that `text` has each of `parts`.
#[track_caller]
pub fn assert_says(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "{part:?} is not in:\n{text}");
    }
}
