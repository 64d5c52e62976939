//! Keeps a what-if's changed cluster from one page to the next, since making it costs more than a page does.

use std::{
    any::Any,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    time::Duration,
};

use nodewise_proto::v1::WhatIf;
use nodewise_tasks::blocking;
use tokio::time::{Instant, sleep_until};

/// A caller that follows the pages asks for the next at once, and may then wait for its turn.
const KEPT_FOR: Duration = Duration::from_secs(15);

/// Only the latest is kept, because each is as large as a query's working memory. Clones share it.
#[derive(Clone, Default)]
pub struct KeptWhatIf(Arc<Mutex<Option<Kept>>>);

struct Kept {
    what_if: WhatIf,
    page_token: String,
    until: Instant,
    made: Box<dyn Any + Send>,
}

impl KeptWhatIf {
    /// What was kept for this very page.
    pub(super) fn take<T: Any>(&self, what_if: &Option<WhatIf>, page_token: &str) -> Option<T> {
        let is_wanted = |kept: &mut Kept| kept.page_token == page_token && Some(&kept.what_if) == what_if.as_ref();
        let kept = self.latest().take_if(is_wanted)?;
        kept.made.downcast().ok().map(|made| *made)
    }

    /// Does nothing without a what-if, or after the last page.
    pub(super) fn keep(&self, what_if: Option<WhatIf>, next_page_token: &str, made: impl Any + Send) {
        let Some(what_if) = what_if.filter(|what_if| *what_if != WhatIf::default() && !next_page_token.is_empty())
        else {
            return;
        };
        let (this, until) = (self.clone(), Instant::now() + KEPT_FOR);
        // Each cluster is freed after the lock is released, and off the async threads.
        let _earlier =
            self.latest().replace(Kept { what_if, page_token: next_page_token.into(), until, made: Box::new(made) });
        tokio::spawn(async move {
            sleep_until(until).await;
            let expired = this.latest().take_if(|kept| kept.until <= until);
            if let Some(expired) = expired {
                blocking(move || drop(expired)).await;
            }
        });
    }

    fn latest(&self) -> MutexGuard<'_, Option<Kept>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
