-- Format 2. Any change needs a new FORMAT in store.py, and a tested migration.

CREATE TABLE IF NOT EXISTS workspace (id TEXT NOT NULL);

CREATE TABLE IF NOT EXISTS corpora (
    name TEXT PRIMARY KEY,
    path TEXT,                          -- NULL where the lines came with imported labels
    reading TEXT NOT NULL DEFAULT '{}',
    seed TEXT NOT NULL,                 -- of its draws
    random INTEGER NOT NULL DEFAULT 0,  -- the user says that the corpus is itself a random sample
    licensed INTEGER NOT NULL DEFAULT 0,  -- its labels quote licensed lines that no file of its has
    complete INTEGER NOT NULL DEFAULT 0 -- the user says that a concordance has every hit
);

CREATE TABLE IF NOT EXISTS files (
    corpus TEXT NOT NULL, key TEXT NOT NULL, signature TEXT NOT NULL,
    PRIMARY KEY (corpus, key)
);

CREATE TABLE IF NOT EXISTS documents (
    corpus TEXT NOT NULL, key TEXT NOT NULL, file TEXT NOT NULL, meta TEXT NOT NULL,
    licensed INTEGER NOT NULL, excerpt INTEGER NOT NULL,
    words INTEGER NOT NULL, rows INTEGER NOT NULL,
    PRIMARY KEY (corpus, key, file)     -- several concordances may quote one document
);
CREATE INDEX IF NOT EXISTS documents_by_file ON documents (corpus, file);

CREATE TABLE IF NOT EXISTS lines (
    corpus TEXT NOT NULL, file TEXT NOT NULL, position INTEGER NOT NULL,
    id TEXT NOT NULL, word TEXT NOT NULL, doc TEXT NOT NULL,
    start INTEGER NOT NULL, end INTEGER NOT NULL,
    left TEXT NOT NULL, target TEXT NOT NULL, right TEXT NOT NULL, in_note INTEGER NOT NULL,
    UNIQUE (corpus, word, id)
);
CREATE INDEX IF NOT EXISTS lines_in_order ON lines (corpus, file, position);

CREATE TABLE IF NOT EXISTS row_cells (
    corpus TEXT NOT NULL, file TEXT NOT NULL,
    position INTEGER NOT NULL,          -- they hold for the lines from here to the next entry
    cells TEXT NOT NULL,
    PRIMARY KEY (corpus, file, position)
);

CREATE TABLE IF NOT EXISTS labels (
    number INTEGER PRIMARY KEY AUTOINCREMENT,
    corpus TEXT NOT NULL, word TEXT NOT NULL, line_id TEXT NOT NULL,
    line TEXT NOT NULL,                 -- the line as it was, so that a label outlives its corpus
    senses TEXT NOT NULL, annotator TEXT NOT NULL, origin TEXT NOT NULL, time TEXT NOT NULL,
    own_group TEXT, guideline TEXT NOT NULL, pre_label TEXT, settles INTEGER NOT NULL,
    offered TEXT NOT NULL DEFAULT '[]'  -- the senses that the word had then
);
CREATE INDEX IF NOT EXISTS labels_by_line ON labels (corpus, word, line_id);

CREATE TABLE IF NOT EXISTS draws (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    corpus TEXT NOT NULL, word TEXT NOT NULL,
    record TEXT NOT NULL,               -- see draws.py; lines go by their number in draw_lines
    frame BLOB NOT NULL                 -- by that number, each line's chance and stratum
);

CREATE TABLE IF NOT EXISTS draw_lines (
    corpus TEXT NOT NULL, word TEXT NOT NULL, number INTEGER NOT NULL, line_id TEXT NOT NULL,
    doc TEXT,                           -- only for the lines of a corpus that an export came from
    PRIMARY KEY (corpus, word, number),
    UNIQUE (corpus, word, line_id)
) WITHOUT ROWID;

CREATE TABLE IF NOT EXISTS projects (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    corpus TEXT NOT NULL, word TEXT NOT NULL, annotator TEXT NOT NULL,
    server TEXT NOT NULL,               -- a URL, '' for the workspace's own Doccano, or 'sheet'
    choices TEXT NOT NULL,              -- each choice's name, and the senses that it stands for
    retired TEXT NOT NULL DEFAULT '{}', -- the same, for choices that the word no longer has
    texts TEXT NOT NULL DEFAULT '{}',   -- how Doccano was told to show each choice
    file TEXT,                          -- the sheet that its lines were last written to
    remote_id INTEGER,
    categories TEXT NOT NULL DEFAULT '{}',  -- Doccano's label ids, which survive a rename
    deleted INTEGER NOT NULL DEFAULT 0,
    notice TEXT NOT NULL DEFAULT ''
);

CREATE TABLE IF NOT EXISTS rounds (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    corpus TEXT NOT NULL, word TEXT NOT NULL, time TEXT NOT NULL,
    model TEXT, guideline TEXT NOT NULL
);

CREATE TABLE IF NOT EXISTS plans (
    corpus TEXT NOT NULL, word TEXT NOT NULL,
    plan TEXT NOT NULL,                 -- the options that the next round repeats
    PRIMARY KEY (corpus, word)
);

CREATE TABLE IF NOT EXISTS sendings (
    key TEXT PRIMARY KEY, round INTEGER NOT NULL, project INTEGER NOT NULL,
    line_id TEXT NOT NULL, line TEXT NOT NULL, kind TEXT NOT NULL,
    text TEXT NOT NULL, start INTEGER NOT NULL,  -- as shown, and where the target begins in it
    pre_label TEXT,
    predicted TEXT, confidence REAL,    -- the model's group, whether or not it was shown
    state TEXT NOT NULL, answer TEXT,
    remark TEXT NOT NULL DEFAULT '',
    note TEXT NOT NULL DEFAULT ''       -- the annotator's own
);
CREATE INDEX IF NOT EXISTS sendings_by_project ON sendings (project, state);

CREATE TABLE IF NOT EXISTS models_in_use (
    word TEXT NOT NULL, for_sample INTEGER NOT NULL, name TEXT NOT NULL,
    PRIMARY KEY (word, for_sample)
);

CREATE TABLE IF NOT EXISTS lessons (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    corpus TEXT NOT NULL, word TEXT NOT NULL, last_label INTEGER NOT NULL, result TEXT NOT NULL
);
