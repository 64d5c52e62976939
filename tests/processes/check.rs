//! `nodewise check` against a live cluster.

use std::{
    fs,
    io::{Read, Write},
    net::{Shutdown, SocketAddr, TcpListener, TcpStream},
    sync::{Arc, Mutex},
    thread,
};

use nodewise_tests::{Aggregator, FakeApi, Outcome, nodewise, rules_found};

const MANIFESTS: &str = "
apiVersion: v1
kind: Secret
metadata: {name: web}
stringData: {password: hunter2}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: web, annotations: {checksum: hunter2}}
spec:
  template:
    spec:
      containers: [{name: main, args: [--token=hunter2], env: [{name: TOKEN, value: hunter2}]}]
      volumes: [{name: scratch, emptyDir: {}}]
---
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata: {name: fast}
provisioner: example.com/disk
parameters: {zone: zone-b, key: hunter2}
";

fn check(manifests: &str, source: &[&str]) -> Outcome {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, manifests).unwrap();
    nodewise(&[&["check", file.path().to_str().unwrap(), "-o", "json"], source].concat())
}

/// Passes one connection on to `server`, and keeps all that the client sends.
fn record_calls(server: SocketAddr) -> (SocketAddr, Arc<Mutex<Vec<u8>>>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let (address, sent) = (listener.local_addr().unwrap(), Arc::new(Mutex::new(Vec::new())));
    let recorded = Arc::clone(&sent);
    thread::spawn(move || {
        let (mut client, mut upstream) = (listener.accept().unwrap().0, TcpStream::connect(server).unwrap());
        let (mut replies, mut to_client) = (upstream.try_clone().unwrap(), client.try_clone().unwrap());
        thread::spawn(move || std::io::copy(&mut replies, &mut to_client));
        let mut buffer = [0; 4096];
        while let Ok(size @ 1..) = client.read(&mut buffer) {
            recorded.lock().unwrap().extend(&buffer[..size]);
            upstream.write_all(&buffer[..size]).unwrap();
        }
        upstream.shutdown(Shutdown::Both)
    });
    (address, sent)
}

#[test]
fn an_aggregator_answers_as_the_api_does_and_is_sent_no_secret() {
    let api = FakeApi::with_nodes(&["a", "b"]);
    let aggregator = Aggregator::start(&api, &[]);
    let (address, sent) = record_calls(aggregator.query);
    let asked = check(MANIFESTS, &["--server", &address.to_string()]).try_json().unwrap();
    let direct = check(MANIFESTS, &["--kubeconfig", api.kubeconfig().to_str().unwrap()]).try_json().unwrap();
    assert_eq!(rules_found(&asked), ["storage-class-zone-has-no-nodes", "local-storage-blocks-scale-down"]);
    assert_eq!((rules_found(&direct), &direct["basis"]["source"]), (rules_found(&asked), &"api".into()));

    let sent = String::from_utf8_lossy(&sent.lock().unwrap()).into_owned();
    assert!(sent.contains("scratch") && !sent.contains("hunter2"), "{sent}");
}

#[test]
fn manifests_do_not_pass_on_a_kind_that_is_denied() {
    let api = FakeApi::with_nodes(&["a", "b"]);
    api.deny("nodes");
    let outcome = check(MANIFESTS.rsplit("---").next().unwrap(), &["--kubeconfig", api.kubeconfig().to_str().unwrap()]);
    assert!(outcome.code == Some(3) && outcome.stderr.contains("nodes is denied"), "{outcome}");
}
