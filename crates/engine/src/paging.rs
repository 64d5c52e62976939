//! Top-level lists are served a page at a time.

use tonic::Status;

/// The most items in a page.
const PAGE_SIZE: usize = 500;

/// A place in one list: the key of the last item that was served.
///
/// Unlike an offset, a key neither repeats nor skips an item when the list changes between calls. The token also has a
/// checksum, because any text is a valid key: a damaged token, or one from another call, would silently skip items.
pub(crate) struct Cursor<'a> {
    list: &'static str,
    after: Option<&'a str>,
}

impl<'a> Cursor<'a> {
    /// `list` is the name of the call. An empty token is the start.
    pub fn new(list: &'static str, token: &'a str) -> Result<Self, Status> {
        let cursor = Self { list, after: token.split_once('.').map(|(_, key)| key) };
        if cursor.after.map(|key| cursor.token_after(key)).unwrap_or_default() != token {
            return Err(Status::invalid_argument(format!("page_token is not one that {list} returned")));
        }
        Ok(cursor)
    }

    /// The next page of `items`, and the token of the one after it, which is empty on the last.
    ///
    /// `items` must be in the order of their keys. Page before doing an item's expensive work.
    pub fn page<T>(&self, items: impl IntoIterator<Item = T>, key: impl Fn(&T) -> String) -> (Vec<T>, String) {
        let (mut rest, mut page) = (items.into_iter(), Vec::new());
        // A key for every item of the earlier pages would make reading all pages quadratic.
        loop {
            page.extend(rest.by_ref().take(PAGE_SIZE - page.len()));
            match page.partition_point(|item| self.after.is_some_and(|after| key(item).as_str() <= after)) {
                0 => break,
                served => drop(page.drain(..served)),
            }
        }
        let next_token = rest.next().and(page.last()).map(|last| self.token_after(&key(last))).unwrap_or_default();
        (page, next_token)
    }

    /// The token for a page that ends with this key.
    pub fn token_after(&self, key: &str) -> String {
        format!("{:08x}.{key}", crc32fast::hash(format!("{} {key}", self.list).as_bytes()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_list_that_shrinks_between_pages_loses_nothing_that_stayed() {
        let key = |number: &usize| format!("{number:04}");
        let (first, token) = Cursor::new("List", "").unwrap().page(0..2 * PAGE_SIZE, key);
        let (second, last_token) = Cursor::new("List", &token).unwrap().page(10..2 * PAGE_SIZE, key);
        assert_eq!([first, second].concat(), (0..2 * PAGE_SIZE).collect::<Vec<_>>());
        assert_eq!(last_token, "");
    }

    #[test]
    fn a_token_that_is_cut_short_or_from_another_call_is_refused() {
        let token = Cursor::new("List", "").unwrap().token_after("node-1.example.com");
        assert!(Cursor::new("List", &token).is_ok() && Cursor::new("Other", &token).is_err());
        assert!((1..token.len()).all(|length| Cursor::new("List", &token[..length]).is_err()));
    }
}
