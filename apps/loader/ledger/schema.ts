/**
 * Each step takes a ledger from the format of its index to the next; a new ledger takes them all.
 * A step that was released is never edited.
 */
export const MIGRATIONS = [
  `
CREATE TABLE meta (key TEXT PRIMARY KEY, value TEXT NOT NULL);

-- The truth: every post, tag wiki and tag synonym, and the facts found in it.
CREATE TABLE documents (
  id INTEGER PRIMARY KEY,
  key TEXT NOT NULL UNIQUE,
  site TEXT NOT NULL, kind TEXT NOT NULL, ref TEXT NOT NULL,
  edited REAL NOT NULL, seen REAL NOT NULL, hash TEXT NOT NULL,
  alive REAL NOT NULL, deleted REAL, checked REAL NOT NULL,
  stage INTEGER NOT NULL,  -- 0: published; 1: to be counted; 2: counted, to be published
  thread TEXT,             -- the key of an answer's question
  created INTEGER,
  model TEXT,              -- null while the document is deleted, as are the next two
  details TEXT,
  findings TEXT
);
CREATE INDEX documents_unpublished ON documents (stage) WHERE stage > 0;
CREATE INDEX documents_by_thread ON documents (thread) WHERE thread IS NOT NULL;
CREATE INDEX posts_by_check ON documents (site, checked) WHERE kind IN ('question', 'answer');
CREATE INDEX tag_documents ON documents (kind) WHERE kind IN ('wiki', 'synonym');
CREATE TABLE tags (site TEXT, tag TEXT, checked REAL NOT NULL, PRIMARY KEY (site, tag)) WITHOUT ROWID;

-- Work: what has been stored, and from where to go on.
CREATE TABLE runs (id TEXT PRIMARY KEY, started REAL NOT NULL, report TEXT);
CREATE TABLE receipts (run TEXT, sequence INTEGER, source TEXT NOT NULL, cursor TEXT, model TEXT NOT NULL, tally TEXT NOT NULL,
  PRIMARY KEY (run, sequence)) WITHOUT ROWID;
CREATE TABLE cursors (source TEXT PRIMARY KEY, run TEXT NOT NULL, next INTEGER NOT NULL, cursor TEXT);
CREATE TABLE failures (place TEXT PRIMARY KEY, reason TEXT NOT NULL, run TEXT NOT NULL, document TEXT);

-- Counts, under the names as written. Scores and weights are thousandths.
CREATE TABLE spellings (key TEXT PRIMARY KEY, as_language INTEGER NOT NULL, total INTEGER NOT NULL) WITHOUT ROWID;
CREATE TABLE names (
  id INTEGER PRIMARY KEY, text TEXT NOT NULL, type TEXT NOT NULL, scope TEXT NOT NULL,
  posts INTEGER NOT NULL DEFAULT 0, weight INTEGER NOT NULL DEFAULT 0, dirty INTEGER NOT NULL DEFAULT 1,
  entity TEXT, role TEXT,  -- as last published
  UNIQUE (text, type, scope)
);
CREATE INDEX names_by_entity ON names (entity) WHERE entity IS NOT NULL;
CREATE TABLE pairs (head INTEGER, tail INTEGER, type TEXT, posts INTEGER NOT NULL, weight INTEGER NOT NULL, dirty INTEGER NOT NULL,
  PRIMARY KEY (head, tail, type)) WITHOUT ROWID;
CREATE TABLE mentions (name INTEGER, document INTEGER, score INTEGER NOT NULL, is_post INTEGER NOT NULL, created INTEGER, languages TEXT NOT NULL,
  PRIMARY KEY (name, document)) WITHOUT ROWID;
CREATE INDEX mentions_by_document ON mentions (document);
CREATE TABLE triplets (head INTEGER, tail INTEGER, type TEXT, document INTEGER, score INTEGER NOT NULL,
  best INTEGER NOT NULL,   -- 1 for the document's best statement of this pair
  quote TEXT NOT NULL);
CREATE INDEX triplets_by_pair ON triplets (head, tail, type);
CREATE INDEX triplets_by_document ON triplets (document);

CREATE TABLE years (year INTEGER PRIMARY KEY, posts INTEGER NOT NULL);

CREATE TRIGGER post_added AFTER INSERT ON documents WHEN new.created IS NOT NULL BEGIN
  INSERT INTO years VALUES (strftime('%Y', new.created / 1000, 'unixepoch'), 1) ON CONFLICT DO UPDATE SET posts = posts + 1;
END;
CREATE TRIGGER post_redated AFTER UPDATE OF created ON documents WHEN new.created IS NOT old.created BEGIN
  UPDATE years SET posts = posts - 1 WHERE year = CAST(strftime('%Y', old.created / 1000, 'unixepoch') AS INTEGER);
  INSERT INTO years SELECT strftime('%Y', new.created / 1000, 'unixepoch'), 1 WHERE new.created IS NOT NULL ON CONFLICT DO UPDATE SET posts = posts + 1;
END;
CREATE TRIGGER mention_added AFTER INSERT ON mentions BEGIN
  UPDATE names SET posts = posts + 1, weight = weight + new.score, dirty = 1 WHERE id = new.name;
END;
CREATE TRIGGER mention_removed AFTER DELETE ON mentions BEGIN
  UPDATE names SET posts = posts - 1, weight = weight - old.score, dirty = 1 WHERE id = old.name;
END;
CREATE TRIGGER triplet_added AFTER INSERT ON triplets WHEN new.best BEGIN
  INSERT INTO pairs VALUES (new.head, new.tail, new.type, 1, new.score, 1)
  ON CONFLICT DO UPDATE SET posts = posts + 1, weight = weight + new.score, dirty = 1;
END;
CREATE TRIGGER triplet_removed AFTER DELETE ON triplets WHEN old.best BEGIN
  UPDATE pairs SET posts = posts - 1, weight = weight - old.score, dirty = 1 WHERE head = old.head AND tail = old.tail AND type = old.type;
END;

-- The published graph. A row without a body was removed by its diff; a removed entity's b is the entity that it merged into.
CREATE TABLE graph (kind TEXT NOT NULL, key TEXT NOT NULL, diff INTEGER NOT NULL, added TEXT NOT NULL, a TEXT, b TEXT, rank REAL, body TEXT,
  UNIQUE (kind, key));
CREATE INDEX graph_by_diff ON graph (kind, diff);
CREATE INDEX edges_from ON graph (a, b, rank) WHERE kind = 'edge' AND body IS NOT NULL;
CREATE INDEX edges_to ON graph (b, a, rank) WHERE kind = 'edge' AND body IS NOT NULL;
CREATE INDEX aliases_by_key ON graph (a, b) WHERE kind = 'alias' AND body IS NOT NULL;
CREATE INDEX entities_by_posts ON graph (rank) WHERE kind = 'entity' AND body IS NOT NULL;
CREATE TABLE usage (entity TEXT PRIMARY KEY, usage TEXT NOT NULL) WITHOUT ROWID;
`,
];

export const LEDGER_FORMAT = MIGRATIONS.length;
