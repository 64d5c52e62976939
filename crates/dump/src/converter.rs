//! Turns JSON into objects on several threads, and hands them back in the order given.

use std::{
    collections::VecDeque,
    mem,
    num::NonZero,
    ops::Range,
    sync::mpsc::{self, Receiver, Sender},
    thread,
};

use nodewise_model::{Interner, InvalidObject, Kind, Object};

/// A text with less than this starts no thread.
const BATCH_BYTES: usize = 256 << 10;
/// Beyond this many, the thread that reads is the limit.
const MOST_WORKERS: usize = 4;
/// Enough to keep a worker busy while the reader waits for a core.
const MOST_BATCHES_PER_WORKER: usize = 4;

/// An object, with the line on which it starts.
pub(crate) type Converted = (usize, Result<Object, InvalidObject>);

#[derive(Default)]
pub(crate) struct Converter {
    filling: Batch,
    workers: Vec<Worker>,
    /// The worker of each batch that is away, oldest first.
    away: VecDeque<usize>,
}

#[derive(Default)]
struct Batch {
    json: Vec<u8>,
    objects: Vec<(usize, Kind, Range<usize>)>,
}

/// Its thread ends when it is dropped.
struct Worker {
    batches: Sender<Batch>,
    results: Receiver<Vec<Converted>>,
}

impl Converter {
    /// Returns some of the objects that were given before, or none.
    pub fn push(&mut self, line: usize, kind: Kind, json: &[u8]) -> Vec<Converted> {
        let start = self.filling.json.len();
        self.filling.json.extend_from_slice(json);
        self.filling.objects.push((line, kind, start..start + json.len()));
        if self.filling.json.len() < BATCH_BYTES {
            return Vec::new();
        }
        if self.workers.is_empty() {
            let count = thread::available_parallelism().map_or(1, NonZero::get).min(MOST_WORKERS);
            self.workers.resize_with(count, Worker::start);
        }
        let worker = self.away.back().map_or(0, |last| (last + 1) % self.workers.len());
        let next = Batch { json: Vec::with_capacity(2 * BATCH_BYTES), objects: Vec::new() };
        self.workers[worker].batches.send(mem::replace(&mut self.filling, next)).expect("a worker is running");
        self.away.push_back(worker);
        if self.away.len() > self.workers.len() * MOST_BATCHES_PER_WORKER { self.oldest() } else { Vec::new() }
    }

    /// Returns all the objects that are left.
    pub fn finish(&mut self) -> Vec<Converted> {
        let last = mem::take(&mut self.filling).convert();
        (0..self.away.len()).flat_map(|_| self.oldest()).chain(last).collect()
    }

    fn oldest(&mut self) -> Vec<Converted> {
        let receive = |worker: usize| self.workers[worker].results.recv().expect("a worker is running");
        self.away.pop_front().map(receive).unwrap_or_default()
    }
}

impl Batch {
    fn convert(self) -> Vec<Converted> {
        // A replica's copies are cheapest to free at once, on the thread that made them.
        let mut interner = Interner::default();
        let convert = |(line, kind, range)| {
            let mut object = Object::from_json(kind, &self.json[range]);
            object.iter_mut().filter(|_| kind == Kind::Pod).for_each(|pod| interner.share(pod));
            (line, object)
        };
        self.objects.into_iter().map(convert).collect()
    }
}

impl Worker {
    fn start() -> Self {
        let ((batches, inbox), (outbox, results)) = (mpsc::channel::<Batch>(), mpsc::channel());
        thread::spawn(move || inbox.into_iter().try_for_each(|batch| outbox.send(batch.convert())));
        Self { batches, results }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn objects_and_faults_keep_their_order_across_threads() {
        let (mut converter, padding) = (Converter::default(), "x".repeat(BATCH_BYTES / 3));
        let count = 6 * MOST_WORKERS * MOST_BATCHES_PER_WORKER + 1;
        let name = |line: usize| (line % 7 != 3).then(|| format!("pod-{line}"));
        let mut converted = Vec::new();
        for line in 0..count {
            let json = serde_json::json!({"metadata": {"name": name(line)}, "padding": padding}).to_string();
            converted.extend(converter.push(line, Kind::Pod, json.as_bytes()));
        }
        assert!(converted.len() > count / 3, "memory must not grow with the text");
        converted.extend(converter.finish());
        let found =
            converted.into_iter().map(|(line, object)| (line, object.ok().map(|one| one.metadata().name.clone())));
        assert!(found.eq((0..count).map(|line| (line, name(line)))));
    }
}
