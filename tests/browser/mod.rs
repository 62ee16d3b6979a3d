//! Headless Chromium, driven through ChromeDriver. Both must be on the PATH.

use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use base64::prelude::{BASE64_STANDARD, Engine};
use fantoccini::wd::WebDriverCompatibleCommand;
use fantoccini::{Client, ClientBuilder, Locator};
use hyper_util::client::legacy::connect::HttpConnector;
use serde_json::{Value, json};
use tempfile::TempDir;
use tokio::runtime::{self, Runtime};
use url::Url;

pub const PATIENCE: Duration = Duration::from_secs(120);

pub struct Browser {
    driver: Child,
    runtime: Runtime,
    client: Client,
    folder: TempDir,
}

/// One of ChromeDriver's own commands: its path in the session, and its body.
#[derive(Debug)]
struct Extension(&'static str, Value);

impl WebDriverCompatibleCommand for Extension {
    fn endpoint(&self, base: &Url, session: Option<&str>) -> Result<Url, url::ParseError> {
        base.join(&format!("session/{}/{}", session.expect("there is a session"), self.0))
    }

    fn method_and_body(&self, _: &Url) -> (http::Method, Option<String>) {
        (http::Method::POST, Some(self.1.to_string()))
    }
}

impl Browser {
    pub fn new() -> Self {
        let folder = TempDir::new().unwrap();
        let mut driver = Command::new("chromedriver")
            .arg("--port=0")
            .stdout(Stdio::piped())
            .spawn()
            .expect("chromedriver is on the PATH (Debian: chromium-driver)");
        let mut lines = BufReader::new(driver.stdout.as_mut().unwrap()).lines().map(Result::unwrap);
        let port = lines.find_map(|line| Some(line.split_once("successfully on port ")?.1.replace('.', "")));
        let address = format!("http://127.0.0.1:{}", port.expect("chromedriver names its port"));

        let mut flags: Vec<_> = "--headless --disable-gpu --disable-quic --no-first-run --disable-sync \
             --disable-background-networking --disable-component-update --disable-dev-shm-usage --hide-scrollbars"
            .split(' ')
            .collect();
        // Chromium will not start as root with its sandbox.
        if Command::new("id").arg("-u").output().unwrap().stdout == b"0\n" {
            flags.push("--no-sandbox");
        }
        let options = json!({ "args": flags, "prefs": { "download.default_directory": folder.path() } });
        let wanted = json!({ "goog:chromeOptions": options, "goog:loggingPrefs": { "browser": "SEVERE" } });
        let runtime = runtime::Builder::new_current_thread().enable_all().build().unwrap();
        let mut builder = ClientBuilder::new(HttpConnector::new());
        let client =
            runtime.block_on(builder.capabilities(serde_json::from_value(wanted).unwrap()).connect(&address));
        let client = client.inspect_err(|_| drop(driver.kill())).expect("Chromium starts");
        let browser = Self { driver, runtime, client, folder };
        browser.resize(1280, 900);
        browser
    }

    /// Sets the page's size in CSS pixels.
    pub fn resize(&self, width: u32, height: u32) {
        let size = json!({ "width": width, "height": height, "deviceScaleFactor": 1.5, "mobile": false });
        self.dev_tools("Emulation.setDeviceMetricsOverride", size);
    }

    pub fn open(&self, url: &str) {
        self.finish(self.client.goto(url));
    }

    pub fn open_file(&self, path: &Path) {
        self.open(&format!("file://{}", path.canonicalize().unwrap().display()));
    }

    /// What the body of a JavaScript function returns.
    #[track_caller]
    pub fn run(&self, script: &str) -> Value {
        self.finish(self.client.execute(script, Vec::new()))
    }

    /// Waits until a JavaScript expression is true.
    #[track_caller]
    pub fn wait_for(&self, condition: &str) {
        wait(condition, || self.run(&format!("return Boolean({condition})")) == true);
    }

    /// The text in the first element that a CSS selector finds, with single blanks between its words.
    #[track_caller]
    pub fn text(&self, selector: &str) -> String {
        let text = self.run(&format!("return document.querySelector({}).textContent", json!(selector)));
        text.as_str().unwrap().split_whitespace().collect::<Vec<_>>().join(" ")
    }

    /// The height in pixels of the smallest text in any picture, as it is shown.
    pub fn least_text_size(&self) -> f64 {
        let script = "const size = (text) => text.getAttribute('font-size') * Math.hypot(text.getScreenCTM().a, text.getScreenCTM().b);
             return Math.min(...[...document.querySelectorAll('svg text')].map(size))";
        self.run(script).as_f64().expect("there is text")
    }

    pub fn count(&self, selector: &str) -> u64 {
        self.run(&format!("return document.querySelectorAll({}).length", json!(selector))).as_u64().unwrap()
    }

    #[track_caller]
    pub fn click(&self, selector: &str) {
        self.finish(async { self.client.find(Locator::Css(selector)).await?.click().await });
    }

    /// Presses keys in an element. A file's path chooses that file.
    #[track_caller]
    pub fn press(&self, selector: &str, keys: &str) {
        self.finish(async { self.client.find(Locator::Css(selector)).await?.send_keys(keys).await });
    }

    /// Waits for a download to end.
    #[track_caller]
    pub fn downloaded(&self, name: &str) -> PathBuf {
        let path = self.folder.path().join(name);
        wait(name, || path.metadata().is_ok_and(|file| file.len() > 0));
        path
    }

    /// Saves the whole page as a PNG.
    pub fn screenshot(&self, path: &Path) {
        let clip = self.run(
            "const page = document.documentElement.getBoundingClientRect();
             return { x: 0, y: 0, width: page.width, height: page.height, scale: 1 }",
        );
        let wanted = json!({ "clip": clip, "captureBeyondViewport": true });
        let shot = self.dev_tools("Page.captureScreenshot", wanted);
        arbiloom_spec::file::write(path, BASE64_STANDARD.decode(shot["data"].as_str().unwrap()).unwrap())
            .unwrap();
    }

    /// The script errors and failed requests since the last call.
    pub fn errors(&self) -> Vec<String> {
        let log = self.finish(self.client.issue_cmd(Extension("se/log", json!({ "type": "browser" }))));
        log.as_array().unwrap().iter().map(|entry| entry["message"].to_string()).collect()
    }

    fn dev_tools(&self, command: &str, parameters: Value) -> Value {
        self.finish(
            self.client
                .issue_cmd(Extension("goog/cdp/execute", json!({ "cmd": command, "params": parameters }))),
        )
    }

    #[track_caller]
    fn finish<T>(&self, command: impl Future<Output = Result<T, fantoccini::error::CmdError>>) -> T {
        let reply = self.runtime.block_on(async { tokio::time::timeout(PATIENCE, command).await });
        reply.expect("the browser answers").unwrap()
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        self.runtime.block_on(self.client.clone().close()).ok();
        self.driver.kill().ok();
        self.driver.wait().ok();
    }
}

#[track_caller]
fn wait(what: &str, is_done: impl Fn() -> bool) {
    let start = Instant::now();
    while !is_done() {
        assert!(start.elapsed() < PATIENCE, "waited in vain for {what}");
        std::thread::sleep(Duration::from_millis(30));
    }
}
