# Loads wallets into MySQL or MariaDB, moves money between them, and checks that none was lost. It drops and remakes the
# table wallets.
#
#   pdrun run wallets.yaml dsn=mysql://user@host/database wallets=1M transfers=100k clients=16
params:
  adapter: mysql
  wallets: 1000
  transfers: 200
  clients: 4

phases:
  schema:
    once: true
    ops:
      create: |
        DROP TABLE IF EXISTS wallets;
        CREATE TABLE wallets (id BIGINT PRIMARY KEY, owner VARCHAR(40) NOT NULL, cents BIGINT NOT NULL DEFAULT 10000)

  load:
    cycles: "{wallets}"
    concurrency: "{clients}"
    bindings: |
      id := cycle
      owner := "O'Neil & Söhne {id}"
    ops:
      wallets: {copy: wallets, columns: [id, owner], batch: 250}

  transfer:
    cycles: "{transfers}"
    concurrency: "{clients}"
    bindings: |
      payer := rand("payer") % wallets
      payee := rand("payee") % wallets
      amount := rand("amount") % 5000
    ops:
      pay:
        # Two payments may lock the same wallets in opposite orders. The loser of the deadlock is tried again.
        tries: 10
        transaction:
          - {stmt: "SELECT cents FROM wallets WHERE id = {payer} FOR UPDATE", capture: {held: cents}}
          - if: held >= amount
            statements:
              - UPDATE wallets SET cents = cents - {amount} WHERE id = {payer}
              - {stmt: "UPDATE wallets SET cents = cents + {amount} WHERE id = {payee}", verify: count == 1}

  audit:
    once: true
    ops:
      total:
        stmt: SELECT SUM(cents) AS total FROM wallets
        capture: {total: total}
        verify: total == wallets * 10000
