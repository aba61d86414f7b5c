-- The tables are in DuckDB's SQL, and read two variables:
--   SET VARIABLE rows = 10000000; SET VARIABLE seed = 1;
CREATE TEMP MACRO pick(i, salt, n) AS (hash(i * 1000003 + salt * 7919 + getvariable('seed') * 104729) % n::UBIGINT)::BIGINT;
CREATE TEMP MACRO fraction(i, salt) AS pick(i, salt, 9007199254740881) / 9007199254740881;
-- From 1 to n. A number is about as likely as its inverse square, so 1 takes half of the rows.
CREATE TEMP MACRO skewed(i, salt, n) AS least(floor(1 / (1 - fraction(i, salt))), n)::BIGINT;
