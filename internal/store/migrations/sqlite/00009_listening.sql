-- +goose Up

-- Each of an account's shards has a span of its own. The row of shard 0 says how many there are.
CREATE TABLE shard_coverage (
    platform TEXT    NOT NULL,
    account  TEXT    NOT NULL,
    shard    INTEGER NOT NULL,
    shards   INTEGER NOT NULL,
    first    INTEGER NOT NULL,
    last     INTEGER NOT NULL,
    PRIMARY KEY (platform, account, shard)
) STRICT;
INSERT INTO shard_coverage SELECT platform, account, 0, 1, first, last FROM coverage;
DROP TABLE coverage;
ALTER TABLE shard_coverage RENAME TO coverage;

CREATE TABLE shard_notes (
    platform TEXT    NOT NULL,
    account  TEXT    NOT NULL,
    name     TEXT    NOT NULL,
    value    TEXT    NOT NULL,
    expires  INTEGER NOT NULL,
    PRIMARY KEY (platform, account, name)
) STRICT;

-- Where an account has heard or spoken, and when it last did, to within 10 minutes. A row is due for pruning 30 days later.
CREATE TABLE known_places (
    platform TEXT    NOT NULL,
    account  TEXT    NOT NULL,
    chat     TEXT    NOT NULL,
    thread   TEXT    NOT NULL,
    direct   INTEGER NOT NULL,
    space    TEXT    NOT NULL,
    at       INTEGER NOT NULL,
    due      INTEGER NOT NULL,
    PRIMARY KEY (chat, thread, platform, account)
) STRICT, WITHOUT ROWID;
INSERT INTO known_places
SELECT platform, account, chat, thread, count(*) FILTER (WHERE direct) > 0, max(space), max(at), max(at) + 2592000000 FROM (
    SELECT platform, account, chat, thread, direct, space, at FROM decisions
    UNION ALL SELECT platform, account, chat, thread, direct, '', updated FROM sessions
    UNION ALL SELECT platform, account, chat, '', direct, '', updated FROM sessions) AS seen
WHERE platform != 'api' AND chat != '' GROUP BY platform, account, chat, thread;
CREATE INDEX known_chats ON known_places (platform, account, at) WHERE thread = '';
CREATE INDEX known_threads ON known_places (platform, account, at) WHERE thread != '';
CREATE INDEX known_places_due ON known_places (due);
CREATE INDEX sessions_by_chat ON sessions (chat);

-- Triggers keep it, as on Postgres. Inserting into this view stands in for calling a function.
CREATE VIEW note_place AS SELECT platform, account, chat, thread, direct, space, at FROM known_places;
-- +goose StatementBegin
CREATE TRIGGER note_place INSTEAD OF INSERT ON note_place
WHEN NEW.platform != 'api' AND NEW.chat != '' AND NOT EXISTS (SELECT 1 FROM known_places
    WHERE chat = NEW.chat AND thread = NEW.thread AND platform = NEW.platform AND account = NEW.account AND at > NEW.at - 600000)
BEGIN
    INSERT INTO known_places VALUES (NEW.platform, NEW.account, NEW.chat, NEW.thread, NEW.direct, NEW.space, NEW.at, NEW.at + 2592000000)
    ON CONFLICT DO UPDATE SET at = excluded.at, due = excluded.due, space = max(space, excluded.space);
END;
-- +goose StatementEnd

-- +goose StatementBegin
CREATE TRIGGER place_of_decision AFTER INSERT ON decisions BEGIN
    INSERT INTO note_place VALUES (NEW.platform, NEW.account, NEW.chat, NEW.thread, NEW.direct, NEW.space, NEW.at);
END;
-- +goose StatementEnd

-- +goose StatementBegin
CREATE TRIGGER place_of_new_session AFTER INSERT ON sessions WHEN NOT NEW.direct OR NEW.thread != '' BEGIN
    INSERT INTO note_place VALUES (NEW.platform, NEW.account, NEW.chat, NEW.thread, NEW.direct, '', NEW.updated),
        (NEW.platform, NEW.account, NEW.chat, '', NEW.direct, '', NEW.updated);
END;
-- +goose StatementEnd

-- +goose StatementBegin
CREATE TRIGGER place_of_session AFTER UPDATE OF updated ON sessions WHEN NEW.updated / 600000 > OLD.updated / 600000 BEGIN
    INSERT INTO note_place VALUES (NEW.platform, NEW.account, NEW.chat, NEW.thread, NEW.direct, '', NEW.updated),
        (NEW.platform, NEW.account, NEW.chat, '', NEW.direct, '', NEW.updated);
END;
-- +goose StatementEnd
