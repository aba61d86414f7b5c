CREATE TABLE products AS
SELECT i AS sku, pick(i, 21, 40) AS dept, 'product ' || i AS name, (50 + pick(i, 22, 50000)) / 100 AS cost
FROM range(50000) t(i);
