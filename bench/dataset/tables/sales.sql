CREATE TABLE sales AS
SELECT i AS id, i // 8 AS basket,
       DATE '2024-01-01' + (i * 730 // getvariable('rows'))::INT AS day,
       pick(i // 8, 1, 200) AS store,
       ['north','south','east','west','centre','coast','hills','islands'][1 + pick(i // 8, 2, 8)] AS region,
       pick(i // 8, 3, 1000000) AS customer,
       pick(i, 4, 50000) AS sku,
       1 + pick(i, 5, 50) AS qty,
       (100 + pick(i, 6, 99900)) / 100 AS price,
       CASE WHEN pick(i, 7, 10) > 0 THEN pick(i, 8, 11) / 100 END AS discount
FROM range(getvariable('rows')) t(i);
