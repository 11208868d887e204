-- +goose Up

-- Nothing tells whether an earlier line of a Discord thread is from a private one, so it counts as such.
ALTER TABLE history ADD COLUMN private BIGINT NOT NULL DEFAULT 0;
ALTER TABLE history ADD COLUMN words TEXT NOT NULL DEFAULT '';
UPDATE history SET words = lower(data), private = CASE WHEN platform = 'discord' AND thread != '' THEN 1 ELSE 0 END;
CREATE INDEX history_by_time ON history (chat, at, id);

-- What these people wrote before then is not fetched from a platform again. Only a hash of their id is kept.
CREATE TABLE forgotten (
    person TEXT NOT NULL PRIMARY KEY,
    at     BIGINT NOT NULL
);
