-- +goose Up
-- A sum is that of its stripes. Each node of a cluster adds to one of its own, and so waits for no other.
CREATE TABLE striped (
    day      TEXT    NOT NULL,
    scope    TEXT    NOT NULL, -- total, agent, room, class or guest
    name     TEXT    NOT NULL,
    tokens   INTEGER NOT NULL,
    usd      REAL    NOT NULL,
    unpriced INTEGER NOT NULL DEFAULT 0,
    assumed  REAL    NOT NULL DEFAULT 0,
    stripe   INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (day, scope, name, stripe)
) STRICT, WITHOUT ROWID;
INSERT INTO striped SELECT day, scope, name, tokens, usd, unpriced, assumed, 0 FROM spending_totals;
DROP TABLE spending_totals;
ALTER TABLE striped RENAME TO spending_totals;
