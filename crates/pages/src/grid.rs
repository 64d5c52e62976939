//! Nodes as zones by node groups. The Map and the Drain page each say what a node's tile shows.

use std::collections::{BTreeMap, BTreeSet};

use askama::Template;
use nodewise_proto::v1::NodeScaleDown;

use crate::show;

/// With more nodes than this, each is a small mark without its name.
const MAX_NAMED_NODES: usize = 60;
/// Stands for a missing zone or group in an address, where an empty value filters nothing. No label can have it.
pub(crate) const NONE: &str = "(none)";

/// One colour of a grid. A cell lists its nodes by rank, so those to act on come first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Colour {
    pub rank: u8,
    pub class: &'static str,
    pub label: &'static str,
}

pub(crate) struct Tile<'a> {
    pub node: &'a NodeScaleDown,
    pub colour: Colour,
    pub address: String,
    /// Empty for none.
    pub badge: String,
    pub details: String,
}

/// What a heading or a count of a grid stands for. An empty field stands for all.
#[derive(Clone, Copy, Default)]
pub(crate) struct Part<'a> {
    pub group: &'a str,
    pub zone: &'a str,
    pub class: &'a str,
}

/// Text, and where it leads if anywhere.
struct Label {
    text: String,
    address: Option<String>,
}

#[derive(Template)]
#[template(path = "grid.html")]
pub(crate) struct Grid<'a> {
    /// Each group has a cell for every zone, so that a zone is a column wherever the screen has room.
    groups: Vec<(Label, Vec<Cell<'a>>)>,
    pub is_dense: bool,
}

struct Cell<'a> {
    zone: Label,
    tiles: Vec<Tile<'a>>,
    counts: Vec<(&'static str, Label)>,
}

impl<'a> Grid<'a> {
    pub fn new(mut tiles: Vec<Tile<'a>>, address_of: impl Fn(Part) -> Option<String>) -> Self {
        tiles.sort_by(|one, other| {
            one.colour.cmp(&other.colour).then(one.node.utilization.total_cmp(&other.node.utilization))
        });
        let is_dense = tiles.len() > MAX_NAMED_NODES;
        let zones: BTreeSet<&str> = tiles.iter().map(|tile| or_none(&tile.node.zone)).collect();
        let mut groups: BTreeMap<&str, BTreeMap<&str, Vec<Tile>>> = BTreeMap::new();
        for tile in tiles {
            let node = tile.node;
            groups.entry(or_none(&node.node_group)).or_default().entry(or_none(&node.zone)).or_default().push(tile);
        }
        let label = |text: &str, if_none: &str, part: Part| Label {
            text: if text == NONE { if_none } else { text }.into(),
            address: address_of(part),
        };
        let cell = |group: &str, zone: &str, tiles: Vec<Tile<'a>>| {
            let counts = count(&tiles).into_iter().map(|(Colour { class, label: name, .. }, total)| {
                (class, label(&format!("{total} {name}"), "", Part { group, zone, class }))
            });
            Cell { zone: label(zone, "no zone", Part { zone, ..Part::default() }), counts: counts.collect(), tiles }
        };
        let groups = groups.into_iter().map(|(group, mut by_zone)| {
            let cells = zones.iter().map(|zone| cell(group, zone, by_zone.remove(zone).unwrap_or_default()));
            (label(group, "no group", Part { group, ..Part::default() }), cells.collect())
        });
        Self { groups: groups.collect(), is_dense }
    }
}

/// How many of the tiles have each colour.
pub(crate) fn count(tiles: &[Tile]) -> Vec<(Colour, usize)> {
    let mut counts = BTreeMap::new();
    tiles.iter().for_each(|tile| *counts.entry(tile.colour).or_default() += 1);
    counts.into_iter().collect()
}

pub(crate) fn or_none(name: &str) -> &str {
    if name.is_empty() { NONE } else { name }
}
