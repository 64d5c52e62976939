//! A list that is being read.

use std::io::{self, BufReader, BufWriter, Read, Seek, Write};

use nodewise_model::Kind;
use tempfile::SpooledTempFile;

/// Beyond this, the items that wait for their kind go to a temporary file.
const MAX_WAITING_BYTES: usize = if cfg!(test) { 100 } else { 128 << 20 };

#[derive(Default)]
pub(crate) struct List {
    pub kindless: Kindless,
    pub item_kind: Option<Kind>,
    /// Whether the list has said that it is of a kind that nodewise does not read.
    pub is_other_kind: bool,
    pub has_items: bool,
    /// Whether an item has named a kind that nodewise reads.
    pub has_known_items: bool,
}

/// The items of an API list have no `kind`, and the list's own may come after them. Until it does, they wait here.
#[derive(Default)]
pub(crate) struct Kindless {
    /// For each item: its line, its length and its JSON.
    records: Option<BufWriter<SpooledTempFile>>,
    pub count: usize,
    pub first_line: Option<usize>,
}

impl Kindless {
    pub fn push(&mut self, line: usize, json: &[u8]) -> io::Result<()> {
        self.count += 1;
        self.first_line.get_or_insert(line);
        let records = self.records.get_or_insert_with(|| BufWriter::new(SpooledTempFile::new(MAX_WAITING_BYTES)));
        [&line.to_ne_bytes(), &json.len().to_ne_bytes(), json].into_iter().try_for_each(|part| records.write_all(part))
    }

    /// Calls `take` with the line and the JSON of each item.
    pub fn try_for_each<E: From<io::Error>>(
        self,
        mut take: impl FnMut(usize, &[u8]) -> Result<(), E>,
    ) -> Result<(), E> {
        let Some(records) = self.records else { return Ok(()) };
        let mut records = BufReader::new(records.into_inner().map_err(io::Error::from)?);
        records.rewind()?;
        let (mut numbers, mut json) = ([[0; size_of::<usize>()]; 2], Vec::new());
        for _ in 0..self.count {
            records.read_exact(numbers.as_flattened_mut())?;
            let [line, length] = numbers.map(usize::from_ne_bytes);
            json.resize(length, 0);
            records.read_exact(&mut json)?;
            take(line, &json)?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn items_come_back_from_memory_and_from_the_file() {
        for count in [0, 2, 300] {
            let items: Vec<_> = (0..count).map(|line| (line, vec![b'a'; line * 7 % 90])).collect();
            let (mut waiting, mut found) = (Kindless::default(), Vec::new());
            items.iter().for_each(|(line, json)| waiting.push(*line, json).unwrap());
            let take = |line, json: &[u8]| {
                found.push((line, json.to_vec()));
                io::Result::Ok(())
            };
            waiting.try_for_each(take).unwrap();
            assert_eq!(found, items);
        }
    }
}
