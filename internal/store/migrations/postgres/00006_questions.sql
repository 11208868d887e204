-- +goose Up
-- A question's id is that of its input. One that got no turn has no session.
CREATE TABLE questions (
    id      BIGINT NOT NULL PRIMARY KEY,
    session TEXT   REFERENCES sessions ON DELETE CASCADE,
    asker   TEXT   NOT NULL,
    chat    TEXT   NOT NULL,
    thread  TEXT   NOT NULL,
    at      BIGINT NOT NULL,
    data    TEXT   NOT NULL
);
CREATE INDEX questions_by_session ON questions (session);
CREATE INDEX questions_by_asker ON questions (asker);
CREATE INDEX questions_by_thread ON questions (chat, thread);
CREATE INDEX questions_by_age ON questions (at);

-- The asker's messages that a question's text is made of.
CREATE TABLE question_lines (
    chat     TEXT   NOT NULL,
    message  TEXT   NOT NULL,
    question BIGINT NOT NULL REFERENCES questions ON DELETE CASCADE,
    PRIMARY KEY (chat, message, question)
);
CREATE INDEX question_lines_by_question ON question_lines (question);

-- The bot's messages to which a reaction is a rating.
CREATE TABLE answers (
    chat     TEXT   NOT NULL,
    message  TEXT   NOT NULL,
    question BIGINT NOT NULL REFERENCES questions ON DELETE CASCADE,
    PRIMARY KEY (chat, message)
);
CREATE INDEX answers_by_question ON answers (question);

CREATE TABLE ratings (
    question BIGINT NOT NULL REFERENCES questions ON DELETE CASCADE,
    person   TEXT   NOT NULL,
    rating   TEXT   NOT NULL,
    PRIMARY KEY (question, person)
);
CREATE INDEX ratings_by_person ON ratings (person);

CREATE TABLE lessons (
    id      TEXT   NOT NULL PRIMARY KEY,
    agent   TEXT   NOT NULL,
    author  TEXT   NOT NULL,
    asker   TEXT   NOT NULL,
    at      BIGINT NOT NULL,
    changed BIGINT NOT NULL,
    data    TEXT   NOT NULL
);
CREATE INDEX lessons_by_agent ON lessons (agent, changed);
CREATE INDEX lessons_by_author ON lessons (author);
CREATE INDEX lessons_by_asker ON lessons (asker);
