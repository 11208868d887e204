-- +goose Up

-- Each of an account's shards has a span of its own. The row of shard 0 says how many there are.
ALTER TABLE coverage ADD COLUMN shard BIGINT NOT NULL DEFAULT 0, ADD COLUMN shards BIGINT NOT NULL DEFAULT 1,
    DROP CONSTRAINT coverage_pkey, ADD PRIMARY KEY (platform, account, shard);

CREATE TABLE shard_notes (
    platform TEXT    NOT NULL,
    account  TEXT    NOT NULL,
    name     TEXT    NOT NULL,
    value    TEXT    NOT NULL,
    expires  BIGINT  NOT NULL,
    PRIMARY KEY (platform, account, name)
);

-- Where an account has heard or spoken, and when it last did, to within 10 minutes. A row is due for pruning 30 days later.
CREATE TABLE known_places (
    platform TEXT    NOT NULL,
    account  TEXT    NOT NULL,
    chat     TEXT    NOT NULL,
    thread   TEXT    NOT NULL,
    direct   BOOLEAN NOT NULL,
    space    TEXT    NOT NULL,
    at       BIGINT  NOT NULL,
    due      BIGINT  NOT NULL,
    PRIMARY KEY (chat, thread, platform, account)
);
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

-- Triggers keep it, which costs no round trip. Most messages only read the row, and none waits for another that renews it.
-- +goose StatementBegin
CREATE FUNCTION note_place(p known_places) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    noted BIGINT;
BEGIN
    IF p.platform = 'api' OR p.chat = '' THEN
        RETURN;
    END IF;
    p.due := p.at + 2592000000;
    SELECT at INTO noted FROM known_places WHERE (chat, thread, platform, account) = (p.chat, p.thread, p.platform, p.account);
    IF NOT FOUND THEN
        INSERT INTO known_places VALUES (p.*) ON CONFLICT DO NOTHING;
    ELSIF noted <= p.at - 600000 THEN
        UPDATE known_places SET at = p.at, due = p.due, space = greatest(space, p.space) WHERE (chat, thread, platform, account) = (
            SELECT chat, thread, platform, account FROM known_places
            WHERE (chat, thread, platform, account) = (p.chat, p.thread, p.platform, p.account) AND at < p.at FOR UPDATE SKIP LOCKED);
    END IF;
END $$;
-- +goose StatementEnd

-- +goose StatementBegin
CREATE FUNCTION place_of_decision() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    PERFORM note_place((NEW.platform, NEW.account, NEW.chat, NEW.thread, NEW.direct, NEW.space, NEW.at, 0));
    RETURN NULL;
END $$;
-- +goose StatementEnd

-- +goose StatementBegin
CREATE FUNCTION place_of_session() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    PERFORM note_place((NEW.platform, NEW.account, NEW.chat, NEW.thread, NEW.direct, '', NEW.updated, 0));
    PERFORM note_place((NEW.platform, NEW.account, NEW.chat, '', NEW.direct, '', NEW.updated, 0));
    RETURN NULL;
END $$;
-- +goose StatementEnd

CREATE TRIGGER place_of_decision AFTER INSERT ON decisions FOR EACH ROW EXECUTE FUNCTION place_of_decision();
-- A DM is known from its messages.
CREATE TRIGGER place_of_new_session AFTER INSERT ON sessions FOR EACH ROW
    WHEN (NOT NEW.direct OR NEW.thread != '') EXECUTE FUNCTION place_of_session();
CREATE TRIGGER place_of_session AFTER UPDATE OF updated ON sessions FOR EACH ROW
    WHEN (NEW.updated / 600000 > OLD.updated / 600000) EXECUTE FUNCTION place_of_session();
