-- What compresses badly. url is about 70 bytes long, and one in fifty repeats the one before it.
CREATE TABLE events AS
SELECT i AS id,
       TIMESTAMP '2025-01-01' + to_microseconds(i * 3000000 + pick(i, 31, 9000000)) AS moment,
       'https://example.com/' || ['shop','blog','help','account','search'][1 + pick(page, 32, 5)]
         || '/' || md5(page::VARCHAR) || '?from=' || pick(page, 33, 100000000) AS url,
       'User ' || pick(i, 34, 1 + getvariable('rows') // 20) AS visitor,
       pick(i, 35, 4000000000000000000) AS token,
       skewed(i, 36, 1000000) * 7919 AS hot,
       'city ' || skewed(i, 37, 5000) AS city,
       fraction(i, 38) * 200 - 50 AS reading,
       exp(fraction(i, 39) * 12) AS weight,
       CASE WHEN pick(i, 40, 100) = 0 THEN 400 + pick(i, 41, 200) END AS failure,
       CASE WHEN pick(i, 42, 50) = 0 THEN fraction(i, 43) * 1000 END AS refund,
       CASE WHEN pick(i, 44, 200) = 0 THEN 'see ticket ' || pick(i, 45, 1000000) END AS note,
       pick(i, 46, 3) = 0 AS mobile
FROM (SELECT i, i - (pick(i, 30, 50) = 0)::INT AS page FROM range(getvariable('rows')) t(i));
