CREATE TABLE ticks AS
SELECT i AS seq, 'S' || pick(i, 11, 1000) AS sym, (1000 + pick(i, 12, 9000)) / 100 AS price, 1 + pick(i, 13, 1000) AS size
FROM range(getvariable('rows')) t(i);
