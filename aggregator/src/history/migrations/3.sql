-- Adds evictions, and the samples of what pods hold on each node.

CREATE TABLE evictions (
    id TEXT PRIMARY KEY,
    time INTEGER NOT NULL, -- by the clock of the program that evicted the pod
    workload TEXT NOT NULL,
    body BLOB NOT NULL -- Eviction
) STRICT;

-- A store that is migrated has recorded no evictions until now.
ALTER TABLE extent ADD COLUMN evictions_removed_until INTEGER NOT NULL DEFAULT 0;
UPDATE extent SET evictions_removed_until = unixepoch() * 1000000;

CREATE TRIGGER eviction_removed AFTER DELETE ON evictions BEGIN
    UPDATE extent SET evictions_removed_until = max(evictions_removed_until, old.time);
END;

CREATE TABLE usage (
    node TEXT PRIMARY KEY,
    time INTEGER NOT NULL,
    body BLOB NOT NULL -- NodeUsage
) STRICT;
