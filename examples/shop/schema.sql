CREATE TABLE IF NOT EXISTS stock (
    product TEXT NOT NULL COLLATE NOCASE,
    size    INTEGER NOT NULL,
    pairs   INTEGER NOT NULL CHECK (pairs >= 0),
    cents   INTEGER NOT NULL,
    PRIMARY KEY (product, size)
);
CREATE TABLE IF NOT EXISTS customers (
    id       INTEGER PRIMARY KEY,
    email    TEXT NOT NULL UNIQUE COLLATE NOCASE,
    name     TEXT NOT NULL,
    postcode TEXT NOT NULL
);
CREATE TABLE IF NOT EXISTS orders (
    id          INTEGER PRIMARY KEY,
    call_id     TEXT NOT NULL UNIQUE,
    customer_id INTEGER NOT NULL REFERENCES customers,
    product     TEXT NOT NULL,
    size        INTEGER NOT NULL,
    pairs       INTEGER NOT NULL,
    cents       INTEGER NOT NULL
);
CREATE TABLE IF NOT EXISTS refunds (
    id       INTEGER PRIMARY KEY,
    call_id  TEXT NOT NULL,
    order_id INTEGER NOT NULL REFERENCES orders,
    cents    INTEGER NOT NULL,
    reason   TEXT NOT NULL
);
CREATE TABLE IF NOT EXISTS outbox (
    id        INTEGER PRIMARY KEY,
    call_id   TEXT NOT NULL,
    recipient TEXT NOT NULL,
    subject   TEXT NOT NULL,
    body      TEXT NOT NULL
);

-- Made-up sample data.
INSERT OR IGNORE INTO stock VALUES
    ('Trail Runner', 41, 5, 12000), ('Trail Runner', 42, 3, 12000), ('Trail Runner', 43, 0, 12000),
    ('City Loafer', 39, 4, 8950), ('City Loafer', 42, 7, 8950), ('Winter Boot', 44, 2, 15900);
INSERT OR IGNORE INTO customers VALUES
    (1, 'anna@example.com', 'Anna Müller', '10115'), (2, 'wei@example.com', '王伟', '80331');
INSERT OR IGNORE INTO orders VALUES (4711, 'sample', 1, 'Trail Runner', 41, 1, 12000);
