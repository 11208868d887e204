-- +goose Up
ALTER TABLE spending ADD COLUMN unpriced BIGINT NOT NULL DEFAULT 0;
ALTER TABLE spending_totals ADD COLUMN unpriced BIGINT NOT NULL DEFAULT 0;
ALTER TABLE holds ADD COLUMN unpriced BIGINT NOT NULL DEFAULT 0;

UPDATE spending SET unpriced = tokens WHERE usd = 0;
UPDATE holds SET unpriced = tokens WHERE usd = 0;
UPDATE spending_totals AS t SET unpriced = sums.unpriced FROM (
    SELECT day, 'room' AS scope, room AS name, sum(unpriced) AS unpriced FROM spending GROUP BY day, room
    UNION ALL SELECT day, 'agent', agent, sum(unpriced) FROM spending GROUP BY day, agent
    UNION ALL SELECT day, 'total', '', sum(unpriced) FROM spending GROUP BY day
) AS sums WHERE t.day = sums.day AND t.scope = sums.scope AND t.name = sums.name;
