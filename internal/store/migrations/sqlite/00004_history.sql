-- +goose Up
-- A room's messages outlast the mention that follows them. Sessions remember the last id that they were
-- given, so none is used again.
CREATE TABLE history (
    id           INTEGER PRIMARY KEY AUTOINCREMENT,
    platform     TEXT    NOT NULL,
    account      TEXT    NOT NULL,
    chat         TEXT    NOT NULL,
    thread       TEXT    NOT NULL,
    message      TEXT    NOT NULL,
    sender       TEXT    NOT NULL,
    conversation TEXT    NOT NULL,
    at           INTEGER NOT NULL,
    expires      INTEGER NOT NULL,
    data         TEXT    NOT NULL
) STRICT;
INSERT INTO history (platform, account, chat, thread, message, sender, conversation, at, expires, data)
SELECT platform, account, chat, thread, coalesce(data ->> '$.messageId', ''), sender, '', at, at + 604800000, data
FROM chatter ORDER BY id;
DROP TABLE chatter;
CREATE INDEX history_by_place ON history (chat, thread);
CREATE INDEX history_by_message ON history (chat, message);
CREATE INDEX history_by_sender ON history (sender);
CREATE INDEX history_by_expiry ON history (expires);
ALTER TABLE sessions ADD COLUMN heard INTEGER NOT NULL DEFAULT 0;

-- With these, no write reads a whole table that grows.
CREATE INDEX decisions_by_chat ON decisions (chat);
CREATE INDEX decisions_of_admins ON decisions (at) WHERE rank = 2 AND outcome > 0;
CREATE INDEX decisions_of_staff ON decisions (agent) WHERE rank > 0 AND outcome = 1;
CREATE INDEX sessions_by_owner ON sessions (owner) WHERE owner != '';
CREATE INDEX inbox_by_speaker ON inbox (speaker, session);
CREATE INDEX jobs_by_maker ON jobs (maker);
CREATE INDEX approvals_by_session ON approvals (session);
CREATE INDEX kept_messages_by_age ON kept_messages (created);
CREATE INDEX alerts_by_age ON alerts (at);
CREATE INDEX people_who_are_admins ON people (ordinal) WHERE rank = 2;
