//! Headless Chromium, driven through chromedriver with the few WebDriver calls that the tests need.

use std::{fs, net::SocketAddr, process::Command};

use axum::body::{Body, to_bytes};
use hyper::{Method, Request};
use hyper_util::{client::legacy::Client, rt::TokioExecutor};
use nodewise_tests::{PATIENCE, Process, eventually, runtime};
use serde_json::{Value, json};
use tempfile::TempDir;

/// The key that WebDriver types as Enter.
pub const ENTER: &str = "\u{E007}";

const CHROMIUM_FLAGS: [&str; 8] = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-sync",
    "--disable-background-networking",
    "--disable-component-update",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
];

pub struct Browser {
    /// The address below which this session's calls are.
    session: String,
    _driver: Process,
    _folder: TempDir,
}

impl Browser {
    pub fn start() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let greeting = folder.path().join("stdout");
        let mut command = Command::new("chromedriver");
        // Chromium's profile goes where it is removed afterwards.
        command.arg("--port=0").env("TMPDIR", folder.path());
        let driver = Process::spawn_printing_to(&mut command, fs::File::create(&greeting).unwrap());
        let port: u16 = eventually(PATIENCE, "chromedriver's port", || {
            let printed = fs::read_to_string(&greeting).unwrap();
            printed.split_once("successfully on port ")?.1.split_once('.')?.0.parse().ok()
        });
        let as_root = nix::unistd::geteuid().is_root().then_some("--no-sandbox");
        let options = json!({"args": CHROMIUM_FLAGS.into_iter().chain(as_root).collect::<Vec<_>>()});
        let sessions = format!("http://127.0.0.1:{port}/session");
        let capabilities = json!({"capabilities": {"alwaysMatch": {"goog:chromeOptions": options}}});
        let started = send(Method::POST, &sessions, capabilities).unwrap();
        let session = format!("{sessions}/{}", started["sessionId"].as_str().unwrap());
        let browser = Self { session, _driver: driver, _folder: folder };
        browser.set_width(1280);
        browser
    }

    pub fn open(&self, server: SocketAddr, path: &str) {
        self.post("url", json!({"url": format!("http://{server}{path}")}));
    }

    pub fn back(&self) {
        self.post("back", json!({}));
    }

    pub fn reload(&self) {
        self.post("refresh", json!({}));
    }

    pub fn set_width(&self, width: u32) {
        let screen = json!({"width": width, "height": 900, "deviceScaleFactor": 1, "mobile": false});
        self.post("goog/cdp/execute", json!({"cmd": "Emulation.setDeviceMetricsOverride", "params": screen}));
    }

    pub fn click(&self, selector: &str) {
        self.post(&format!("{}/click", self.element("css selector", selector)), json!({}));
    }

    /// Clicks the first link that has this in its text.
    pub fn follow(&self, text: &str) {
        self.post(&format!("{}/click", self.element("partial link text", text)), json!({}));
    }

    /// Replaces what a field holds.
    pub fn type_into(&self, selector: &str, keys: &str) {
        let field = self.element("css selector", selector);
        self.post(&format!("{field}/clear"), json!({}));
        self.post(&format!("{field}/value"), json!({"text": keys}));
    }

    /// The value of a JavaScript expression, awaited if it is a promise.
    pub fn evaluate(&self, expression: &str) -> Value {
        self.post("execute/sync", json!({"script": format!("return {expression}"), "args": []}))
    }

    /// A property of every element that matches.
    pub fn all(&self, selector: &str, property: &str) -> Vec<String> {
        let expression = format!("[...document.querySelectorAll({})].map(one => one.{property})", json!(selector));
        serde_json::from_value(self.evaluate(&expression)).unwrap()
    }

    pub fn clipboard(&self) -> Value {
        self.post("permissions", json!({"descriptor": {"name": "clipboard-read"}, "state": "granted"}));
        self.evaluate("navigator.clipboard.readText()")
    }

    /// The text that the page shows.
    pub fn text(&self) -> String {
        self.all("body", "innerText").concat()
    }

    #[track_caller]
    pub fn wait_for(&self, words: &str) {
        eventually(PATIENCE, words, || self.shows(words));
    }

    #[track_caller]
    pub fn reload_until(&self, words: &str) {
        eventually(PATIENCE, words, || {
            self.reload();
            self.shows(words)
        });
    }

    fn shows(&self, words: &str) -> Result<(), String> {
        let text = self.text();
        if text.contains(words) { Ok(()) } else { Err(text) }
    }

    fn element(&self, using: &str, value: &str) -> String {
        let found = self.post("element", json!({"using": using, "value": value}));
        format!("element/{}", found["element-6066-11e4-a52e-4f735466cecf"].as_str().unwrap())
    }

    fn post(&self, call: &str, body: Value) -> Value {
        send(Method::POST, &format!("{}/{call}", self.session), body.clone())
            .unwrap_or_else(|error| panic!("{call} {body}: {error}"))
    }
}

impl Drop for Browser {
    /// Killing chromedriver alone would leave Chromium running.
    fn drop(&mut self) {
        let _ = send(Method::DELETE, &self.session, json!({}));
    }
}

fn send(method: Method, url: &str, body: Value) -> Result<Value, Box<dyn std::error::Error>> {
    runtime().block_on(async {
        let request = Request::builder().method(method).uri(url).body(Body::from(body.to_string()))?;
        let (head, body) = Client::builder(TokioExecutor::new()).build_http().request(request).await?.into_parts();
        let mut reply: Value = serde_json::from_slice(&to_bytes(Body::new(body), usize::MAX).await?)?;
        if head.status.is_success() {
            Ok(reply["value"].take())
        } else {
            Err(reply["value"]["message"].to_string().into())
        }
    })
}
