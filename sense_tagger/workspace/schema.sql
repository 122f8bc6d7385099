-- Format 1. Any change needs a new FORMAT in store.py, and a tested migration.

CREATE TABLE workspace (id TEXT NOT NULL);

CREATE TABLE corpora (
    name TEXT PRIMARY KEY,
    path TEXT,                          -- NULL where the lines came with imported labels
    reading TEXT NOT NULL DEFAULT '{}',
    seed TEXT NOT NULL,                 -- of the blind order
    random INTEGER NOT NULL DEFAULT 0   -- the user says that the corpus is itself a random sample
);

CREATE TABLE files (
    corpus TEXT NOT NULL, key TEXT NOT NULL, signature TEXT NOT NULL,
    PRIMARY KEY (corpus, key)
);

CREATE TABLE documents (
    corpus TEXT NOT NULL, key TEXT NOT NULL, file TEXT NOT NULL, meta TEXT NOT NULL,
    licensed INTEGER NOT NULL, excerpt INTEGER NOT NULL,
    words INTEGER NOT NULL, rows INTEGER NOT NULL,
    PRIMARY KEY (corpus, key, file)     -- several concordances may quote one document
);
CREATE INDEX documents_by_file ON documents (corpus, file);

CREATE TABLE lines (
    corpus TEXT NOT NULL, file TEXT NOT NULL, position INTEGER NOT NULL,
    id TEXT NOT NULL, word TEXT NOT NULL, doc TEXT NOT NULL,
    start INTEGER NOT NULL, end INTEGER NOT NULL,
    left TEXT NOT NULL, target TEXT NOT NULL, right TEXT NOT NULL, in_note INTEGER NOT NULL,
    cells TEXT,
    UNIQUE (corpus, word, id)
);
CREATE INDEX lines_in_order ON lines (corpus, file, position);

CREATE TABLE labels (
    number INTEGER PRIMARY KEY AUTOINCREMENT,
    corpus TEXT NOT NULL, word TEXT NOT NULL, line_id TEXT NOT NULL,
    line TEXT NOT NULL,                 -- the line as it was, so that a label outlives its corpus
    senses TEXT NOT NULL, annotator TEXT NOT NULL, origin TEXT NOT NULL, time TEXT NOT NULL,
    own_group TEXT, guideline TEXT NOT NULL, pre_label TEXT, settles INTEGER NOT NULL
);
CREATE INDEX labels_by_line ON labels (corpus, word, line_id);

CREATE TABLE blind_order (
    corpus TEXT NOT NULL, word TEXT NOT NULL, line_id TEXT NOT NULL,
    rank REAL NOT NULL,
    reach REAL NOT NULL DEFAULT 0,      -- the highest rank that a draw open to this line went to
    role TEXT,                          -- training, blind, or random (imported as a random sample)
    PRIMARY KEY (corpus, word, line_id)
) WITHOUT ROWID;
CREATE INDEX lines_with_roles ON blind_order (corpus, word) WHERE role IS NOT NULL;

CREATE TABLE projects (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    corpus TEXT NOT NULL, word TEXT NOT NULL, annotator TEXT NOT NULL,
    server TEXT NOT NULL,               -- a URL, or '' for the workspace's own Doccano
    choices TEXT NOT NULL,              -- each label's text, and the senses that it stands for
    remote_id INTEGER,
    categories TEXT NOT NULL DEFAULT '{}',  -- Doccano's label ids, which survive a rename
    deleted INTEGER NOT NULL DEFAULT 0,
    notice TEXT NOT NULL DEFAULT ''
);

CREATE TABLE rounds (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    corpus TEXT NOT NULL, word TEXT NOT NULL, time TEXT NOT NULL,
    model TEXT, guideline TEXT NOT NULL,
    plan TEXT NOT NULL,                 -- the options that the next round repeats
    taken TEXT NOT NULL                 -- blind lines that it gave to training, and their roles
);

CREATE TABLE sendings (
    key TEXT PRIMARY KEY, round INTEGER NOT NULL, project INTEGER NOT NULL,
    line_id TEXT NOT NULL, line TEXT NOT NULL, kind TEXT NOT NULL,
    text TEXT NOT NULL, start INTEGER NOT NULL,  -- as shown, and where the target begins in it
    pre_label TEXT,
    predicted TEXT, confidence REAL,    -- the model's group, whether or not it was shown
    state TEXT NOT NULL, answer TEXT
);
CREATE INDEX sendings_by_project ON sendings (project, state);

CREATE TABLE models_in_use (
    word TEXT NOT NULL, for_sample INTEGER NOT NULL, name TEXT NOT NULL,
    PRIMARY KEY (word, for_sample)
);

CREATE TABLE lessons (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    corpus TEXT NOT NULL, word TEXT NOT NULL, last_label INTEGER NOT NULL, result TEXT NOT NULL
);
