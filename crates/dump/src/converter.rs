//! Turns JSON into objects on several threads, and hands them back in the order given.

use std::{
    collections::VecDeque,
    mem,
    num::NonZero,
    ops::Range,
    sync::mpsc::{self, Receiver, Sender},
    thread,
};

use nodewise_model::{Interner, InvalidObject, Kind, Location, Object, ObjectReader};

/// The amount of JSON that a worker gets at once. A smaller file is converted without starting a thread.
const BATCH_BYTES: usize = 256 << 10;
/// More workers would not help, because the thread that reads the file cannot keep up with them.
const MAX_WORKERS: usize = 4;
/// Enough to keep a worker busy while the reader waits for a core.
const MAX_BATCHES_PER_WORKER: usize = 4;
/// Bounds the memory where single objects are many times as large as a batch should be.
const MAX_BYTES_IN_FLIGHT: usize = 2 * BATCH_BYTES * MAX_WORKERS * MAX_BATCHES_PER_WORKER;

/// An object that knows its location, or the reason why the one at a location could not be read.
pub(crate) type Converted = Result<Object, (Location, InvalidObject)>;

#[derive(Default)]
pub(crate) struct Converter {
    filling: Batch,
    workers: Vec<Worker>,
    /// For each batch that is being converted, oldest first, the index of its worker and its size.
    in_flight: VecDeque<(usize, usize)>,
}

#[derive(Default)]
struct Batch {
    json: Vec<u8>,
    objects: Vec<(Location, Kind, Range<usize>)>,
}

/// A thread that converts batches. It ends when this is dropped.
struct Worker {
    batches: Sender<Batch>,
    results: Receiver<Vec<Converted>>,
}

impl Converter {
    /// Queues an object. If too many batches are in flight, waits for the oldest and returns their objects.
    pub fn push(&mut self, location: Location, kind: Kind, json: &[u8]) -> Vec<Converted> {
        let start = self.filling.json.len();
        self.filling.json.extend_from_slice(json);
        self.filling.objects.push((location, kind, start..start + json.len()));
        if self.filling.json.len() < BATCH_BYTES {
            return Vec::new();
        }
        if self.workers.is_empty() {
            let count = thread::available_parallelism().map_or(1, NonZero::get).min(MAX_WORKERS);
            self.workers.resize_with(count, Worker::start);
        }
        let worker = self.in_flight.back().map_or(0, |(last, _)| (last + 1) % self.workers.len());
        self.in_flight.push_back((worker, self.filling.json.len()));
        let next = Batch { json: Vec::with_capacity(2 * BATCH_BYTES), objects: Vec::new() };
        self.workers[worker].batches.send(mem::replace(&mut self.filling, next)).expect("a worker is running");
        let mut converted = Vec::new();
        while self.in_flight.len() > self.workers.len() * MAX_BATCHES_PER_WORKER
            || self.in_flight.iter().map(|(_, bytes)| bytes).sum::<usize>() > MAX_BYTES_IN_FLIGHT
        {
            converted.append(&mut self.oldest());
        }
        converted
    }

    /// Waits for all queued objects, and returns them.
    pub fn finish(&mut self) -> Vec<Converted> {
        let last = mem::take(&mut self.filling).convert();
        (0..self.in_flight.len()).flat_map(|_| self.oldest()).chain(last).collect()
    }

    fn oldest(&mut self) -> Vec<Converted> {
        let receive = |(worker, _): (usize, _)| self.workers[worker].results.recv().expect("a worker is running");
        self.in_flight.pop_front().map(receive).unwrap_or_default()
    }
}

impl Batch {
    fn convert(self) -> Vec<Converted> {
        // Interning here frees each replica's duplicate parts at once and on the thread that allocated them, which is
        // cheapest.
        let (mut interner, mut reader) = (Interner::default(), ObjectReader::default());
        let convert = |(location, kind, range)| match reader.read(kind, &self.json[range]) {
            Ok(mut object) => {
                object.set_location(location);
                if kind == Kind::Pod {
                    interner.share(&mut object);
                }
                Ok(object)
            }
            Err(invalid) => Err((location, invalid)),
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
        let count = 6 * MAX_WORKERS * MAX_BATCHES_PER_WORKER + 1;
        let name = |line: usize| (line % 7 != 3).then(|| format!("pod-{line}"));
        let mut converted = Vec::new();
        for line in 0..count {
            let json = serde_json::json!({"metadata": {"name": name(line)}, "padding": padding}).to_string();
            converted.extend(converter.push(Location { file: "pods.json".into(), line }, Kind::Pod, json.as_bytes()));
        }
        assert!(converted.len() > count / 3, "memory must not grow with the text");
        converted.extend(converter.finish());
        let found = converted.into_iter().map(|converted| match converted {
            Ok(pod) => (pod.metadata().location.as_ref().unwrap().line, Some(pod.metadata().name.clone())),
            Err((location, _)) => (location.line, None),
        });
        assert!(found.eq((0..count).map(|line| (line, name(line)))));
    }
}
