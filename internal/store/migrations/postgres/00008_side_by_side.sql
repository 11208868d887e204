-- +goose Up
ALTER TABLE spending_totals ADD COLUMN stripe BIGINT NOT NULL DEFAULT 0;
ALTER TABLE spending_totals DROP CONSTRAINT spending_totals_pkey, ADD PRIMARY KEY (day, scope, name, stripe);
CREATE INDEX holds_by_person ON holds (person);

-- Which node runs a session, and whether it has been woken since that last looked.
CREATE TABLE session_owners (
    session TEXT        NOT NULL PRIMARY KEY,
    node    BIGINT      NOT NULL,
    rank    BIGINT      NOT NULL,
    woken   BOOLEAN     NOT NULL DEFAULT false,
    since   TIMESTAMPTZ NOT NULL DEFAULT clock_timestamp()
);

-- +goose StatementBegin
CREATE FUNCTION raise_unmet() RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    RAISE EXCEPTION 'a condition of this write no longer holds; Parley deals with that';
END $$;
-- +goose StatementEnd

-- SQLite's function, for an array of texts.
CREATE FUNCTION json_each(list TEXT) RETURNS TABLE (value TEXT) LANGUAGE sql IMMUTABLE AS 'SELECT json_array_elements_text(list::json)';
