//! The lab's API through one `kubectl proxy`, since a kubectl for each of some thousand calls would take minutes.

use std::{
    io::{Read, Write},
    os::unix::net::UnixStream,
    process::{Child, Stdio},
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
        let root = if kind.api_version() == "v1" { "api" } else { "apis" };
        let home =
            object["metadata"]["namespace"].as_str().map(|name| format!("namespaces/{name}/")).unwrap_or_default();
        let mut object = object.clone();
        object["apiVersion"] = kind.api_version().into();
        self.call("POST", &format!("/{root}/{}/{home}{}", kind.api_version(), kind.plural()), &object)
    }

    /// HTTP/1.0, whose reply is one body up to the end of the stream.
    pub fn call(&self, method: &str, path: &str, body: &Value) -> Value {
        let body = if body.is_null() { String::new() } else { body.to_string() };
        let headers = format!("Host: localhost\r\nContent-Type: application/json\r\nContent-Length: {}", body.len());
        let (mut stream, mut reply) = (UnixStream::connect(self.folder.path().join(SOCKET)).unwrap(), String::new());
        stream.write_all(format!("{method} {path} HTTP/1.0\r\n{headers}\r\n\r\n{body}").as_bytes()).unwrap();
        stream.read_to_string(&mut reply).unwrap();
        assert!(reply.starts_with("HTTP/1.0 2"), "{method} {path} {body}\n{reply}");
        serde_json::from_str(reply.split_once("\r\n\r\n").unwrap().1).unwrap()
    }
}

impl Drop for Api {
    fn drop(&mut self) {
        let _ = self.proxy.kill().and_then(|()| self.proxy.wait());
    }
}
