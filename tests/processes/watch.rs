//! `--watch` against a cluster that is read directly.

use std::{
    io::{BufRead, BufReader},
    process::Stdio,
    sync::mpsc,
    thread,
};

use nodewise_tests::{FakeApi, PATIENCE, nodewise_command};

#[test]
fn the_answer_is_printed_again_when_it_changes() {
    let api = FakeApi::with_nodes(&["a"]);
    let mut command = nodewise_command();
    command.args(["--watch", "--kubeconfig"]).arg(api.kubeconfig());
    let mut child = command.stdout(Stdio::piped()).spawn().unwrap();
    let lines = BufReader::new(child.stdout.take().unwrap()).lines().map_while(Result::ok);
    let (sender, headlines) = mpsc::channel();
    thread::spawn(move || lines.filter(|line| line.starts_with("From the API")).try_for_each(|line| sender.send(line)));

    let first = headlines.recv_timeout(PATIENCE);
    api.add_node("b");
    let second = std::iter::from_fn(|| headlines.recv_timeout(PATIENCE).ok()).find(|line| line.contains("2 nodes"));
    child.kill().and_then(|()| child.wait()).unwrap();
    assert!(first.unwrap().contains("1 node ") && second.is_some());
}
