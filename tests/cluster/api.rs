//! The lab's API through one `kubectl proxy`, since a kubectl for each of some thousand calls would take minutes.

use std::{
    io::{BufRead, BufReader, Read, Write},
    net::Shutdown,
    os::unix::net::UnixStream,
    process::{Child, Stdio},
    sync::mpsc,
    thread,
};

use nodewise_model::Kind;
use nodewise_tests::{Lab, PATIENCE, eventually};
use serde_json::Value;
use tempfile::TempDir;

const SOCKET: &str = "api.sock";

pub struct Api {
    proxy: Child,
    folder: TempDir,
}

impl Api {
    pub fn of(lab: &Lab) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let (socket, mut proxy) = (folder.path().join(SOCKET), lab.command("kubectl"));
        proxy.args(["proxy", "--unix-socket"]).arg(&socket).stdout(Stdio::null());
        let api = Self { proxy: proxy.spawn().unwrap(), folder };
        eventually(PATIENCE, "kubectl proxy", || UnixStream::connect(&socket));
        api
    }

    /// Fills in `apiVersion`, and returns the object as it was stored.
    pub fn create(&self, object: &Value) -> Value {
        let kind = Kind::of("", object["kind"].as_str().unwrap()).unwrap();
        let mut object = object.clone();
        object["apiVersion"] = kind.api_version().into();
        self.call("POST", &path(kind, object["metadata"]["namespace"].as_str().unwrap_or_default()), &object)
    }

    /// A call that must succeed. A `PATCH` is a merge patch.
    pub fn call(&self, method: &str, path: &str, body: &Value) -> Value {
        self.try_call(method, path, body).unwrap_or_else(|status| panic!("{method} {path} {body}\n{status}"))
    }

    /// The error is the API server's Status.
    pub fn try_call(&self, method: &str, path: &str, body: &Value) -> Result<Value, Value> {
        let mut reply = String::new();
        self.send(method, path, body).read_to_string(&mut reply).unwrap();
        let body = reply.split_once("\r\n\r\n").and_then(|(_, body)| serde_json::from_str(body).ok());
        let body = body.unwrap_or_else(|| panic!("{method} {path}\n{reply}"));
        if reply.starts_with("HTTP/1.0 2") { Ok(body) } else { Err(body) }
    }

    /// Every object of a list, and then every change.
    pub fn watch(&self, path: &str) -> Watch {
        let stream = self.send("GET", &format!("{path}?watch=true&resourceVersion=0"), &Value::Null);
        let (lines, (sender, events)) = (BufReader::new(stream.try_clone().unwrap()).lines(), mpsc::channel());
        // The headers are not JSON, so they are passed over.
        let mut parsed = lines.map_while(Result::ok).filter_map(|line| serde_json::from_str(&line).ok());
        thread::spawn(move || parsed.try_for_each(|event| sender.send(event)));
        Watch { stream, events }
    }

    /// HTTP/1.0, whose reply is one body up to the end of the stream.
    fn send(&self, method: &str, path: &str, body: &Value) -> UnixStream {
        let body = if body.is_null() { String::new() } else { body.to_string() };
        let form = if method == "PATCH" { "merge-patch+json" } else { "json" };
        let headers = format!("Host: localhost\r\nContent-Type: application/{form}\r\nContent-Length: {}", body.len());
        let mut stream = UnixStream::connect(self.folder.path().join(SOCKET)).unwrap();
        stream.write_all(format!("{method} {path} HTTP/1.0\r\n{headers}\r\n\r\n{body}").as_bytes()).unwrap();
        stream
    }
}

/// Where the objects of a kind are. `namespace` is ignored for a cluster-scoped kind.
pub fn path(kind: Kind, namespace: &str) -> String {
    let root = if kind.api_version() == "v1" { "api" } else { "apis" };
    let home = if kind.is_namespaced() { format!("namespaces/{namespace}/") } else { String::new() };
    format!("/{root}/{}/{home}{}", kind.api_version(), kind.plural())
}

pub struct Watch {
    stream: UnixStream,
    pub events: mpsc::Receiver<Value>,
}

impl Drop for Watch {
    fn drop(&mut self) {
        let _ = self.stream.shutdown(Shutdown::Both);
    }
}

impl Drop for Api {
    fn drop(&mut self) {
        let _ = self.proxy.kill().and_then(|()| self.proxy.wait());
    }
}
