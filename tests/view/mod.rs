//! The viewer, in a real browser, against what `solve` and `train` say.

mod controls;
mod crossbar;
mod learner;
mod server;

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::path::Path;
use std::process::{Child, Stdio};

use crate::browser::Browser;
use crate::common::Desk;
use itertools::Itertools;
use serde_json::Value;

/// WebDriver's keys: Control and A, and Enter.
const SELECT_ALL: &str = "\u{e009}a\u{e000}";
const ENTER: char = '\u{e007}';

/// A running `arbiloom view`.
struct Viewer {
    program: Child,
    url: String,
}

impl Viewer {
    fn start(desk: &Desk, arguments: &str) -> Self {
        let mut program = desk
            .command(&format!("view {arguments}"))
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        let url = BufReader::new(program.stdout.as_mut().unwrap()).lines().next().unwrap().unwrap();
        Self { program, url }
    }

    fn address(&self) -> &str {
        self.url.trim_start_matches("http://").trim_end_matches('/')
    }

    fn open(&self) -> Page {
        let page = Page(Browser::new());
        page.0.open(&self.url);
        page.settle();
        page
    }

    fn post(&self, name: &str, form: Value) -> (u16, String) {
        let address = self.address();
        let head = format!("POST /{name} HTTP/1.1\r\nHost: {address}\r\nOrigin: http://{address}");
        exchange(address, &head, &form.to_string()).unwrap()
    }
}

impl Drop for Viewer {
    fn drop(&mut self) {
        self.program.kill().ok();
        self.program.wait().ok();
    }
}

/// Each action waits until the page shows its result.
struct Page(Browser);

impl Page {
    fn settle(&self) {
        self.0.wait_for("document.forms[0].ariaBusy === 'false'");
    }

    fn click(&self, selector: &str) {
        self.0.click(selector);
        self.settle();
    }

    fn set(&self, field: &str, text: impl std::fmt::Display) {
        self.0.press(&format!("[name='{field}']"), &format!("{SELECT_ALL}{text}{ENTER}"));
        self.settle();
    }

    fn scrub_to_end(&self) {
        self.0.press("#scrub", "\u{e010}");
        self.settle();
    }

    fn value(&self, field: &str) -> String {
        self.0.run(&format!("return document.forms[0].elements['{field}'].value")).as_str().unwrap().into()
    }

    fn run_batch(&self) {
        self.0.click("#run-batch");
        self.0.wait_for("document.querySelector('#batch:not(.stale) table')");
    }

    fn html(&self, id: &str) -> Value {
        self.0.run(&format!("return document.getElementById('{id}').innerHTML"))
    }

    fn save(&self, selector: &str, name: &str) -> String {
        self.0.click(selector);
        fs_err::read_to_string(self.0.downloaded(name)).unwrap()
    }

    /// Keeps a screenshot for people to look at, and checks that the page fits its window.
    fn shoot(&self, name: &str) {
        self.0.run("document.activeElement.blur()");
        self.0.screenshot(&Path::new(env!("CARGO_TARGET_TMPDIR")).join(name));
        assert_eq!(self.0.run("return document.documentElement.scrollWidth <= innerWidth"), true);
    }
}

fn with_commas(number: &Value) -> String {
    number.to_string().as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).join(",")
}

/// One HTTP request with exactly these first lines: the reply's status and body.
fn exchange(address: &str, head: &str, body: &str) -> std::io::Result<(u16, String)> {
    let mut stream = TcpStream::connect(address)?;
    stream.set_read_timeout(Some(crate::browser::PATIENCE))?;
    stream.write_all(format!("{head}\r\nContent-Length: {}\r\n\r\n{body}", body.len()).as_bytes())?;
    let mut reader = BufReader::new(stream);
    let lines = reader.by_ref().lines().map_while(Result::ok);
    let head: Vec<_> = lines.take_while(|line| !line.is_empty()).map(|line| line.to_lowercase()).collect();
    let status = head.first().and_then(|line| line.split(' ').nth(1)?.parse().ok());
    let length = head.iter().find_map(|line| line.strip_prefix("content-length:")?.trim().parse().ok());
    let mut reply = String::new();
    reader.take(length.unwrap_or(0)).read_to_string(&mut reply)?;
    Ok((status.ok_or(std::io::ErrorKind::InvalidData)?, reply))
}
