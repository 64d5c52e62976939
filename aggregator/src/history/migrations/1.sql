-- Times are microseconds since 1970, by the aggregator's clock unless noted. Each body is a nodewise.v1 message.

PRAGMA application_id = 0x6e6f6477;

-- One row: what the log covers. It holds the sequences after `pruned`, up to `latest`.
CREATE TABLE extent (
    since INTEGER NOT NULL,
    pruned INTEGER NOT NULL,
    latest INTEGER NOT NULL
) STRICT;

CREATE TABLE entries (
    sequence INTEGER PRIMARY KEY,
    time INTEGER NOT NULL,
    kind TEXT NOT NULL,
    finding_id TEXT,
    rule TEXT,
    severity INTEGER, -- 0 is the worst
    namespace TEXT,
    zones TEXT NOT NULL, -- each name between two spaces
    nodes TEXT NOT NULL, -- the same
    body BLOB NOT NULL -- HistoryEntry
) STRICT;

CREATE TABLE open_findings (
    id TEXT PRIMARY KEY,
    opened INTEGER NOT NULL,
    body BLOB NOT NULL -- Finding, with every node
) STRICT;

CREATE TABLE decisions (
    id TEXT PRIMARY KEY,
    time INTEGER NOT NULL,
    body BLOB NOT NULL -- Decision
) STRICT;

CREATE TABLE daemon_set_requests (
    namespace TEXT NOT NULL,
    name TEXT NOT NULL,
    time INTEGER NOT NULL,
    body BLOB NOT NULL -- DaemonSetRequests
) STRICT;

CREATE TABLE shutdowns (
    node TEXT NOT NULL,
    boot_id TEXT NOT NULL,
    revision INTEGER NOT NULL,
    started INTEGER NOT NULL, -- by the node's clock, so it only orders that node's records
    received INTEGER NOT NULL,
    body BLOB NOT NULL, -- ShutdownRecord
    PRIMARY KEY (node, boot_id)
) STRICT;
