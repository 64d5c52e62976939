//! Reads a text as a sequence of documents, skipping whatever kubectl prints between them.

use std::io::Read;

use encoding_rs_io::DecodeReaderBytesBuilder;
use nodewise_model::{Kind, redact::redacted};

use crate::{
    Error, Problem,
    collector::Collector,
    input::Input,
    json,
    markers::{BYTE_ORDER_MARK, CODE_FENCE, FAILURES, LOGS_END, LOGS_START, NOTICES},
    yaml,
};

/// How much of a file decides whether it could hold objects that nodewise reads.
const HEAD_BYTES: usize = 64 << 10;
/// What `kubectl cluster-info dump` lists in each namespace.
const CLUSTER_INFO_KINDS: [Kind; 7] = [
    Kind::Event,
    Kind::ReplicationController,
    Kind::Service,
    Kind::DaemonSet,
    Kind::Deployment,
    Kind::ReplicaSet,
    Kind::Pod,
];

pub(crate) fn read(name: &str, reader: &mut dyn Read, collector: &mut Collector) -> Result<(), Error> {
    let mut decoder = DecodeReaderBytesBuilder::new();
    decoder.encoding(Some(encoding_rs::UTF_8)).bom_override(true);
    let mut text =
        decoder.build_with_buffer(reader, vec![0; HEAD_BYTES]).map_err(|error| Problem::Io(error).in_file(name))?;
    let mut input = Input::new(&mut text);
    let read = input.peek(HEAD_BYTES).map(|head| collector.start_file(name, head));
    let read = read.and_then(|()| read_documents(&mut input, collector));
    collector.flush();
    read.map_err(|problem| Error { line: Some(input.line()), ..problem.in_file(name) })
}

fn read_documents(input: &mut Input, collector: &mut Collector) -> Result<(), Problem> {
    loop {
        collector.check_room()?;
        let line_number = input.line();
        let head = input.peek(256)?;
        let line = head.split(|byte| *byte == b'\n').next().unwrap_or_default();
        let starts_with = |marks: &[&[u8]]| marks.iter().any(|mark| line.starts_with(mark));
        if head.is_empty() {
            return Ok(());
        } else if starts_with(&[BYTE_ORDER_MARK, b"---", b"..."]) {
            input.consume(3);
        } else if json::starts(head) {
            json::read_document(input, collector)?;
        } else if line.trim_ascii().is_empty() {
            let length = (line.len() + 1).min(head.len());
            input.consume(length);
        } else if starts_with(NOTICES)
            || line.starts_with(CODE_FENCE)
            || matches!(line.trim_ascii_start(), [b'#' | b'%', ..])
        {
            input.skip_line()?;
        } else if starts_with(FAILURES) {
            collector.skip(
                line_number,
                format!("kubectl failed here: {}", redacted(&String::from_utf8_lossy(line.trim_ascii()))),
            );
            input.skip_line()?;
        } else if line.starts_with(LOGS_START) {
            // `kubectl cluster-info dump` prints a namespace's logs after its lists, so every list so far is whole.
            if !input.skip_to(LOGS_END)? {
                collector.skip(line_number, "the file ends inside this log, so later namespaces may be missing".into());
                CLUSTER_INFO_KINDS.into_iter().for_each(|kind| collector.mark_incomplete(kind));
            }
            input.skip_line()?;
        } else {
            refuse_human_readable_output(line)?;
            yaml::read_document(input, collector)?;
        }
    }
}

fn refuse_human_readable_output(line: &[u8]) -> Result<(), Problem> {
    let is_heading = |byte: &u8| byte.is_ascii_uppercase() || b" \t\r-()/%".contains(byte);
    if line.starts_with(b"Name: ") || line.starts_with(b"Name:\t") {
        Err(Problem::Described)
    } else if [&b"NAME"[..], b"LAST SEEN"].iter().any(|first| line.starts_with(first)) && line.iter().all(is_heading) {
        Err(Problem::Table)
    } else if line.contains(&0) {
        Err(Problem::NotText)
    } else if line.trim_ascii_end().contains(&b'\r') {
        Err(Problem::Invalid("its lines end in a bare carriage return: save it with Unix or Windows line ends".into()))
    } else {
        Ok(())
    }
}
