CREATE TABLE customer (id INT PRIMARY KEY, name VARCHAR(40), region INT);
CREATE TABLE sale (id INT PRIMARY KEY, customer INT REFERENCES customer (id), amount DECIMAL(10, 2), sold DATE);
INSERT INTO customer SELECT x, 'customer ' || x, MOD(x, 7) FROM SYSTEM_RANGE(1, 1000);
INSERT INTO sale SELECT x, MOD(x * 31, 1000) + 1, MOD(x * 7919, 100000) / 100.0, DATEADD('DAY', MOD(x, 365), DATE '2020-01-01') FROM SYSTEM_RANGE(1, 30000);
CREATE INDEX by_date ON sale (sold);
UPDATE sale SET amount = amount * 2 WHERE MOD(id, 10) = 0;
DELETE FROM sale WHERE amount < 20;
SELECT region, COUNT(*), SUM(amount), MAX(sold) FROM sale JOIN customer ON customer.id = sale.customer GROUP BY region ORDER BY region;
SELECT name, total, RANK() OVER (ORDER BY total DESC) FROM (SELECT name, SUM(amount) total FROM sale JOIN customer ON customer.id = sale.customer GROUP BY name) ORDER BY total DESC, name LIMIT 5;
