-- +goose Up
-- When a postponed input is tried again.
ALTER TABLE inbox ADD COLUMN retry INTEGER;
CREATE INDEX inbox_by_retry ON inbox (retry) WHERE retry IS NOT NULL;
CREATE INDEX inbox_by_chat ON inbox (platform, account, chat);

-- The chat is kept only to tell how long its queue is, so older rows do without.
ALTER TABLE outbox ADD COLUMN chat TEXT NOT NULL DEFAULT '';
CREATE INDEX outbox_by_chat ON outbox (account, chat);

ALTER TABLE erasures ADD COLUMN data TEXT NOT NULL DEFAULT '{}';
UPDATE erasures SET data = json_object('person', person) WHERE person != '';
UPDATE erasures SET data = json_object('folders', json_array(folder)) WHERE folder != '';
ALTER TABLE erasures DROP COLUMN person;
ALTER TABLE erasures DROP COLUMN folder;

ALTER TABLE jobs ADD COLUMN folder TEXT NOT NULL DEFAULT '';
UPDATE jobs SET folder = coalesce(data ->> '$.maker.folder', '') WHERE maker != '';
CREATE INDEX jobs_by_folder ON jobs (folder);
