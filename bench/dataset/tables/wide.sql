-- 200 columns: id, the integers n1 to n179, the floats x1 to x10 and the strings s1 to s10.
SET VARIABLE columns = concat_ws(', ',
  (SELECT string_agg(format('pick(i, {}, {})::SMALLINT AS n{}', 100 + k, 2 + k * 37 % 300, k), ', ' ORDER BY k) FROM range(1, 180) t(k)),
  (SELECT string_agg(format('pick(i, {}, 10000) / 10 AS x{}', 300 + k, k), ', ' ORDER BY k) FROM range(1, 11) t(k)),
  (SELECT string_agg(format('chr(65 + pick(i, {}, 26)::INT) AS s{}', 400 + k, k), ', ' ORDER BY k) FROM range(1, 11) t(k)));
CREATE TABLE wide AS
FROM query('SELECT i AS id, ' || getvariable('columns') || ' FROM range(' || getvariable('rows') || ') t(i)');
