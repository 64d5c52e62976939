//! A long list, shown a part at a time, with its total and a way back.

use std::num::NonZeroUsize;

use askama::Template;
use nodewise_model::units;

use crate::{failure::Failure, visit::Visit};

const PARAMETER: &str = "page";

pub(crate) struct Paged<T> {
    pub items: Vec<T>,
    /// Templates show it with `|safe`.
    pub pager: Pager,
}

#[derive(Template)]
#[template(path = "pager.html")]
pub(crate) struct Pager {
    /// Such as "51 to 100 of 120 findings".
    position: String,
    /// The name and the address of each other page that there is a way to.
    links: Vec<(&'static str, String)>,
}

impl<T> Paged<T> {
    /// The part of `all` that the address asks for. A page past the end, as after a list has shrunk, is the last.
    pub fn new(visit: &Visit, all: Vec<T>, size: usize, noun: &str) -> Result<Self, Failure> {
        let asked = visit.parse::<NonZeroUsize>(PARAMETER, "a number from 1 up")?.map_or(1, NonZeroUsize::get);
        let (total, last) = (all.len(), all.len().div_ceil(size).max(1));
        let number = asked.min(last);
        let skipped = (number - 1) * size;
        let items: Vec<T> = all.into_iter().skip(skipped).take(size).collect();
        let position = match last {
            1 => units::count(total, noun),
            _ => format!("{} to {} of {}", skipped + 1, skipped + items.len(), units::count(total, noun)),
        };
        let ways = [("First", 1), ("Previous", number - 1), ("Next", number + 1), ("Last", last)];
        let ways = ways.into_iter().filter(|(_, to)| *to != number && (1..=last).contains(to));
        let links = ways.map(|(name, to)| (name, visit.link_with(PARAMETER, [to.to_string().as_str()]))).collect();
        Ok(Self { items, pager: Pager { position, links } })
    }
}

impl Pager {
    /// A list that fits on one page needs no second pager below it.
    pub fn has_other_pages(&self) -> bool {
        !self.links.is_empty()
    }
}
