//! Top-level lists are served a page at a time.

/// Small enough for gRPC's default message limit in all but extreme cases.
const PAGE_SIZE: usize = 500;

/// The page of `items` after `token`, and the token of the next, which is empty on the last.
///
/// `items` must be in the order of their keys. A token is the last key served, so a list that changes between calls
/// repeats and skips nothing that stayed. Page before doing an item's expensive work.
pub(crate) fn page<T>(items: impl IntoIterator<Item = T>, token: &str, key: impl Fn(&T) -> String) -> (Vec<T>, String) {
    let mut rest = items.into_iter().skip_while(|item| !token.is_empty() && key(item).as_str() <= token);
    let page: Vec<T> = rest.by_ref().take(PAGE_SIZE).collect();
    let next_token = rest.next().and(page.last()).map(key).unwrap_or_default();
    (page, next_token)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_list_that_shrinks_between_pages_loses_nothing_that_stayed() {
        let key = |number: &usize| format!("{number:04}");
        let (first, token) = page(0..2 * PAGE_SIZE, "", key);
        let (second, last_token) = page(10..2 * PAGE_SIZE, &token, key);
        assert_eq!([first, second].concat(), (0..2 * PAGE_SIZE).collect::<Vec<_>>());
        assert_eq!(last_token, "");
    }
}
