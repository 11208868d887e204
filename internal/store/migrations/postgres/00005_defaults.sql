-- +goose Up
-- What tokens of unknown price count as against the budgets of guests and jobs.
ALTER TABLE spending_totals ADD COLUMN assumed FLOAT8 NOT NULL DEFAULT 0;
ALTER TABLE holds ADD COLUMN assumed FLOAT8 NOT NULL DEFAULT 0;
ALTER TABLE holds ADD COLUMN class TEXT NOT NULL DEFAULT '';
ALTER TABLE holds ADD COLUMN created BIGINT NOT NULL DEFAULT 0;

-- A command's standing approval holds in one workspace, and is empty here once it has lapsed. Those of
-- format 1 have lapsed, since nothing tells who has changed which workspace after them.
ALTER TABLE standing_approvals ADD COLUMN workspace TEXT NOT NULL DEFAULT '*';
UPDATE standing_approvals SET workspace = '' WHERE tool = 'bash';
CREATE INDEX standing_by_workspace ON standing_approvals (workspace);
