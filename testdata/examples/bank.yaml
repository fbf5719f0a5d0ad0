# Loads a bank with COPY, then runs a transaction like TPC-B's. It drops and remakes the tables whose names begin bank_.
#
#   pdrun run bank.yaml dsn=postgres://user@host/database accounts=1M transactions=100k clients=16
params:
  adapter: postgres
  branches: 2
  tellers: 20
  accounts: 2000
  transactions: 200
  clients: 4

phases:
  schema:
    once: true
    ops:
      create: |
        DROP TABLE IF EXISTS bank_branches, bank_tellers, bank_accounts, bank_history;
        CREATE TABLE bank_branches (bid bigint PRIMARY KEY, balance bigint NOT NULL DEFAULT 0);
        CREATE TABLE bank_tellers (tid bigint PRIMARY KEY, balance bigint NOT NULL DEFAULT 0);
        CREATE TABLE bank_accounts (aid bigint PRIMARY KEY, owner text NOT NULL, balance bigint NOT NULL DEFAULT 0);
        CREATE TABLE bank_history (bid bigint, tid bigint, aid bigint, delta bigint, made timestamptz DEFAULT now());
        INSERT INTO bank_branches SELECT generate_series(0, {branches!} - 1);
        INSERT INTO bank_tellers SELECT generate_series(0, {tellers!} - 1);

  load:
    cycles: "{accounts}"
    concurrency: "{clients}"
    bindings: |
      aid := cycle
      code := hash(aid) % 1000000
      owner := "O'Neil & Söhne {code}"
    ops:
      accounts: {copy: bank_accounts, columns: [aid, owner], batch: 500}

  analyze:
    once: true
    ops:
      analyze: ANALYZE bank_branches, bank_tellers, bank_accounts

  transact:
    cycles: "{transactions}"
    concurrency: "{clients}"
    bindings: |
      aid := rand("account") % accounts
      tid := rand("teller") % tellers
      bid := tid % branches
      amount := rand("amount") % 10001
      # The owner is a function of the key, so the reply can be checked without a record of the load.
      code := hash(aid) % 1000000
      owner := "O'Neil & Söhne {code}"
    ops:
      deposit:
        transaction:
          - UPDATE bank_accounts SET balance = balance + {amount} - 5000 WHERE aid = {aid}
          - SELECT owner, balance FROM bank_accounts WHERE aid = {aid}
          - UPDATE bank_tellers SET balance = balance + {amount} - 5000 WHERE tid = {tid}
          - UPDATE bank_branches SET balance = balance + {amount} - 5000 WHERE bid = {bid}
          - INSERT INTO bank_history (bid, tid, aid, delta) VALUES ({bid}, {tid}, {aid}, {amount} - 5000)
        tries: 3
        capture: {stored: owner}
        verify: count == 1 && stored == owner
