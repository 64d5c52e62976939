-- Adds each node's boots, which show a node that went down or was deleted with no shutdown record.

CREATE TABLE boots (
    node TEXT PRIMARY KEY,
    time INTEGER NOT NULL, -- of its last change
    deleted INTEGER NOT NULL, -- whether the Node was
    body BLOB NOT NULL -- NodeBoots
) STRICT;

ALTER TABLE extent ADD COLUMN boots_removed_until INTEGER NOT NULL DEFAULT 0;

CREATE TRIGGER boots_removed AFTER DELETE ON boots BEGIN
    UPDATE extent SET boots_removed_until = max(boots_removed_until, old.time);
END;
