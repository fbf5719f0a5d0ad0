-- A schema with one of each thing that the importer honours. Tables named never_* must get no rows.
CREATE TYPE mood AS ENUM ('calm', 'it''s {cycle}', E'two\nlines', 'a"b\c');
CREATE TYPE size AS (width int, label text);
CREATE DOMAIN percent AS numeric(5,2) CHECK (VALUE BETWEEN 0 AND 100);
CREATE DOMAIN sku AS varchar(9) NOT NULL CHECK (VALUE ~ '^[A-Z]{3}-\d{4}$');
CREATE FUNCTION tidy(s text) RETURNS bool IMMUTABLE LANGUAGE sql AS $$ SELECT s !~ '^\s|\s$|\s\s' $$;

CREATE TABLE users (
  id int GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  email varchar(80) NOT NULL CHECK (email LIKE '%@%') CHECK (email = lower(email)),
  first_name varchar(12) NOT NULL CHECK (tidy(first_name)),
  nick varchar(3) UNIQUE,
  city varchar(10), bio text CHECK (length(bio) BETWEEN 30 AND 50),
  shout text GENERATED ALWAYS AS (upper(email)) STORED,
  born date NOT NULL CHECK (born < now() - interval '18 years'),
  mood mood NOT NULL, moods mood[] NOT NULL CHECK (cardinality(moods) > 2),
  boss int REFERENCES users CHECK (boss <> id),
  created_at timestamptz(0) NOT NULL, updated_at timestamptz NOT NULL);
CREATE UNIQUE INDEX ON users (lower(email));

CREATE TABLE kinds (
  a smallint NOT NULL CHECK (a BETWEEN -9 AND -2), b real NOT NULL CHECK (b > 0 AND b <= 0.3), c numeric(3,3) NOT NULL, d money NOT NULL,
  e time NOT NULL, f timetz NOT NULL, g interval NOT NULL CHECK (g >= '1 day'), h bytea NOT NULL UNIQUE, i inet NOT NULL UNIQUE, j cidr NOT NULL,
  k macaddr NOT NULL, l jsonb NOT NULL CHECK (jsonb_typeof(l) = 'array'), m json NOT NULL, n xml NOT NULL, o point NOT NULL, p bit(5) NOT NULL,
  q tstzrange NOT NULL, r int4range NOT NULL, s size NOT NULL, t uuid NOT NULL UNIQUE, u percent[] NOT NULL, v tsvector NOT NULL, w char(1) NOT NULL,
  x numeric NOT NULL CHECK (x IN (0.5, 1.5)), y int NOT NULL CHECK (y IN (-1, 1)), z uuid[] NOT NULL, sku sku UNIQUE, share percent,
  aa jsonb NOT NULL CHECK (aa ? 'k'), ab text[] NOT NULL CHECK (ab <@ ARRAY['x', 'y']), ac numeric(30,20) NOT NULL, ad datemultirange NOT NULL,
  ae polygon NOT NULL, af line NOT NULL, ag regclass, ah bool[] NOT NULL, ai jsonb[] NOT NULL, aj date NOT NULL CHECK (aj > current_date), ak int NOT NULL CHECK (ak % 5 = 0),
  EXCLUDE USING gist (q WITH &&));

CREATE TABLE levels (mood mood PRIMARY KEY);
CREATE TABLE user_levels (mood mood REFERENCES levels, wanted bool, slot smallint CHECK (slot BETWEEN 1 AND 3), PRIMARY KEY (mood, wanted, slot));
CREATE TABLE profiles (user_id int PRIMARY KEY REFERENCES users, main bool NOT NULL);
CREATE UNIQUE INDEX ON profiles (main) WHERE main;
CREATE TABLE friends (a int REFERENCES users, b int REFERENCES users, PRIMARY KEY (a, b), CHECK (a < b));
CREATE TABLE stays (
  starts timestamp NOT NULL, ends timestamp NOT NULL, low int NOT NULL CHECK (low >= 0), high int NOT NULL CHECK (high <= 10), opens time NOT NULL, closes time NOT NULL,
  due date NOT NULL, net numeric(8,2) NOT NULL CHECK (net > 0), tax numeric(8,2) NOT NULL CHECK (tax > 0), total numeric(9,2) NOT NULL, least_price numeric(6,2), most_price numeric(6,2),
  guest int REFERENCES users, firm text, state text NOT NULL CHECK (state IN ('open', 'paid', 'void')), paid_at date,
  CHECK (starts < ends), CHECK (low < high), CHECK (opens < closes), CHECK (due > starts), CHECK (total = net + tax), CHECK (least_price < most_price),
  CHECK (num_nonnulls(guest, firm) = 1), CHECK ((state = 'paid') = (paid_at IS NOT NULL)),
  EXCLUDE USING gist (tsrange(starts, ends) WITH &&));

CREATE TABLE tenants (id uuid PRIMARY KEY);
CREATE TABLE projects (tenant uuid REFERENCES tenants, id bigint, parent bigint, PRIMARY KEY (tenant, id), FOREIGN KEY (tenant, parent) REFERENCES projects);
CREATE TABLE members (tenant uuid REFERENCES tenants, code varchar(20), PRIMARY KEY (tenant, code));
CREATE TABLE tasks (
  tenant uuid NOT NULL REFERENCES tenants, project bigint NOT NULL, member varchar(6) NOT NULL, UNIQUE (project, member),
  FOREIGN KEY (tenant, project) REFERENCES projects, FOREIGN KEY (tenant, member) REFERENCES members);
CREATE TABLE hens (id serial PRIMARY KEY, egg int NOT NULL UNIQUE);
CREATE TABLE eggs (id serial PRIMARY KEY, hen int NOT NULL UNIQUE REFERENCES hens);
ALTER TABLE hens ADD FOREIGN KEY (egg) REFERENCES eggs;

CREATE TABLE events (id bigint, at date, region text NOT NULL, PRIMARY KEY (id, at)) PARTITION BY RANGE (at);
CREATE TABLE events_1 PARTITION OF events FOR VALUES FROM ('2031-01-01') TO ('2031-02-01');
CREATE TABLE events_2 PARTITION OF events FOR VALUES FROM ('2031-02-01') TO ('2031-03-01') PARTITION BY HASH (id);
CREATE TABLE events_2a PARTITION OF events_2 FOR VALUES WITH (MODULUS 2, REMAINDER 0);
CREATE TABLE events_2b PARTITION OF events_2 FOR VALUES WITH (MODULUS 2, REMAINDER 1);
CREATE TABLE marks (event bigint NOT NULL, at date NOT NULL, zone text NOT NULL, FOREIGN KEY (event, at) REFERENCES events) PARTITION BY LIST (zone);
CREATE TABLE marks_1 PARTITION OF marks FOR VALUES IN ('north', 'south');
CREATE TABLE marks_2 PARTITION OF marks FOR VALUES IN ('east');

CREATE SCHEMA "odd one";
CREATE TABLE "odd one".users ("for" int PRIMARY KEY, cycle int NOT NULL, rows int NOT NULL, "a: b # {c}" text NOT NULL, "null" bool, "日付" date, "1" int, users int REFERENCES users);
CREATE TABLE "say ""hi"".
x: {1}" ("two
lines" int PRIMARY KEY REFERENCES "odd one".users);

CREATE TABLE notes (id serial PRIMARY KEY, user_id int NOT NULL REFERENCES users, words int NOT NULL, town text,
  code char(6) NOT NULL CHECK (code ~ '^N-?\d{4}$'));
CREATE TABLE note_counts (note int PRIMARY KEY REFERENCES notes);
CREATE TABLE jobs (id serial PRIMARY KEY, note int REFERENCES notes);
CREATE FUNCTION enqueue() RETURNS void LANGUAGE sql AS $$ INSERT INTO jobs DEFAULT VALUES $$;
CREATE FUNCTION on_note() RETURNS trigger LANGUAGE plpgsql AS $$ DECLARE home text; BEGIN
  SELECT city INTO home FROM users WHERE id = NEW.user_id;
  IF NEW.town <> home THEN RAISE 'away'; END IF;
  IF NEW.words > 7 THEN RAISE 'too long'; END IF;
  IF NOT EXISTS (SELECT FROM users u WHERE u.id = NEW.user_id AND u.bio IS NOT NULL) THEN RAISE 'no bio'; END IF;
  INSERT INTO note_counts VALUES (NEW.id);
  PERFORM enqueue ();
  IF lower(NEW.code) IN (SELECT version FROM schema_migrations) THEN RAISE 'reserved'; END IF;
  RETURN NEW;
END $$;
CREATE TRIGGER on_note AFTER INSERT ON notes FOR EACH ROW EXECUTE FUNCTION on_note();

CREATE TABLE teams (tenant int, id int, lead int NOT NULL, PRIMARY KEY (tenant, id));
CREATE TABLE players (tenant int, id int, team int NOT NULL, PRIMARY KEY (tenant, id), FOREIGN KEY (tenant, team) REFERENCES teams);
ALTER TABLE teams ADD FOREIGN KEY (tenant, lead) REFERENCES players;
CREATE TABLE heads (id smallint PRIMARY KEY);
CREATE TABLE tails (id smallint PRIMARY KEY REFERENCES heads);
ALTER TABLE heads ADD FOREIGN KEY (id) REFERENCES tails;
CREATE TABLE computed (
  id int PRIMARY KEY, twice int GENERATED ALWAYS AS (id * 2) STORED UNIQUE, source regclass NOT NULL, title text NOT NULL,
  width smallint NOT NULL, height smallint NOT NULL, area smallint GENERATED ALWAYS AS (width * height) STORED,
  price numeric(6,2) NOT NULL, units int NOT NULL, total numeric(6,2) GENERATED ALWAYS AS (price * units) STORED,
  first_name text NOT NULL, last_name text NOT NULL, label varchar(12) GENERATED ALWAYS AS (first_name || ' ' || last_name) STORED);
CREATE UNIQUE INDEX ON computed (left(title, 4));

CREATE TABLE skus (id serial PRIMARY KEY, sku varchar(6) GENERATED ALWAYS AS ('SKU-' || id::text) STORED);
CREATE TABLE shapes (
  sku int NOT NULL REFERENCES skus, a smallint NOT NULL, b smallint NOT NULL, n int GENERATED ALWAYS AS (a * b + sku) STORED,
  c circle NOT NULL, x box NOT NULL, p polygon NOT NULL, r int4range NOT NULL,
  EXCLUDE USING gist (c WITH &&), EXCLUDE USING gist (x WITH &&), EXCLUDE USING gist (p WITH &&), EXCLUDE USING gist (r WITH -|-));

CREATE TABLE terms (y interval year NOT NULL UNIQUE, d interval day NOT NULL CHECK (d BETWEEN '2 days' AND '9 days'), m interval hour to minute UNIQUE);

CREATE TABLE never_bare ();
CREATE TABLE never_checked (id int PRIMARY KEY, n int NOT NULL CONSTRAINT "no
tables: way" CHECK (n * n = -1));
CREATE TABLE never_needed (id int NOT NULL REFERENCES never_checked);
CREATE TABLE optional (id int REFERENCES never_checked);
CREATE TABLE never_parted (id int) PARTITION BY RANGE (id);
CREATE TABLE never_allowed (id int);
CREATE FUNCTION refuse() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN RAISE EXCEPTION 'no'; END $$;
CREATE TRIGGER refuse BEFORE INSERT ON never_allowed EXECUTE FUNCTION refuse();
CREATE FUNCTION known(n int) RETURNS bool LANGUAGE sql AS $$ SELECT NOT EXISTS (SELECT FROM users WHERE id = n) $$;
CREATE TABLE never_read (id int NOT NULL CHECK (known(id)));
CREATE TABLE schema_migrations (version text PRIMARY KEY);
INSERT INTO schema_migrations VALUES ('1');
CREATE TABLE few (id int GENERATED ALWAYS AS IDENTITY (MAXVALUE 50) PRIMARY KEY);
CREATE SEQUENCE badge MINVALUE 5000 MAXVALUE 5099;
CREATE TABLE badges (id bigint PRIMARY KEY DEFAULT nextval('badge'), few_id int NOT NULL REFERENCES few);
CREATE TABLE falling (id int GENERATED ALWAYS AS IDENTITY (INCREMENT -1) PRIMARY KEY);
