-- What DuckDB and Spark SQL both run. q1 to q22 are derived from TPC-H, with its validation parameters.

-- name: q1
select returnflag, linestatus, sum(quantity), sum(extendedprice), sum(extendedprice * (1 - discount)),
  sum(extendedprice * (1 - discount) * (1 + tax)), avg(quantity), avg(extendedprice), avg(discount), count(*)
from lineitem
where shipdate <= date '1998-09-02'
group by returnflag, linestatus order by returnflag, linestatus

-- name: q2
select s.acctbal, s.name, n.name, p.partkey, p.mfgr, s.address, s.phone, s.comment
from part p, partsupp ps, supplier s, nation n, region r
where p.partkey = ps.partkey and s.suppkey = ps.suppkey and s.nationkey = n.nationkey and n.regionkey = r.regionkey
  and p.size = 15 and p.type like '%BRASS' and r.name = 'EUROPE'
  and ps.supplycost = (
    select min(ps2.supplycost) from partsupp ps2, supplier s2, nation n2, region r2
    where p.partkey = ps2.partkey and s2.suppkey = ps2.suppkey and s2.nationkey = n2.nationkey
      and n2.regionkey = r2.regionkey and r2.name = 'EUROPE')
order by s.acctbal desc, n.name, s.name, p.partkey limit 100

-- name: q3
select l.orderkey, o.orderdate, o.shippriority, sum(l.extendedprice * (1 - l.discount)) as revenue
from customer c, orders o, lineitem l
where c.custkey = o.custkey and l.orderkey = o.orderkey
  and c.mktsegment = 'BUILDING' and o.orderdate < date '1995-03-15' and l.shipdate > date '1995-03-15'
group by l.orderkey, o.orderdate, o.shippriority order by revenue desc, o.orderdate limit 10

-- name: q4
select orderpriority, count(*)
from orders o
where orderdate >= date '1993-07-01' and orderdate < date '1993-10-01'
  and exists (select * from lineitem l where l.orderkey = o.orderkey and l.commitdate < l.receiptdate)
group by orderpriority order by orderpriority

-- name: q5
select n.name, sum(l.extendedprice * (1 - l.discount)) as revenue
from customer c, orders o, lineitem l, supplier s, nation n, region r
where c.custkey = o.custkey and l.orderkey = o.orderkey and l.suppkey = s.suppkey and c.nationkey = s.nationkey
  and s.nationkey = n.nationkey and n.regionkey = r.regionkey
  and r.name = 'ASIA' and o.orderdate >= date '1994-01-01' and o.orderdate < date '1995-01-01'
group by n.name order by revenue desc

-- name: q6
select sum(extendedprice * discount)
from lineitem
where shipdate >= date '1994-01-01' and shipdate < date '1995-01-01'
  and discount between 0.05 and 0.07 and quantity < 24

-- name: q7
select n1.name as seller, n2.name as buyer, year(l.shipdate) as shipyear, sum(l.extendedprice * (1 - l.discount))
from supplier s, lineitem l, orders o, customer c, nation n1, nation n2
where s.suppkey = l.suppkey and o.orderkey = l.orderkey and c.custkey = o.custkey
  and s.nationkey = n1.nationkey and c.nationkey = n2.nationkey
  and (n1.name = 'FRANCE' and n2.name = 'GERMANY' or n1.name = 'GERMANY' and n2.name = 'FRANCE')
  and l.shipdate between date '1995-01-01' and date '1996-12-31'
group by n1.name, n2.name, year(l.shipdate) order by seller, buyer, shipyear

-- name: q8
select orderyear, sum(case when seller = 'BRAZIL' then volume else 0 end) / sum(volume)
from (
  select year(o.orderdate) as orderyear, l.extendedprice * (1 - l.discount) as volume, n2.name as seller
  from part p, lineitem l, supplier s, orders o, customer c, nation n1, nation n2, region r
  where p.partkey = l.partkey and s.suppkey = l.suppkey and l.orderkey = o.orderkey and o.custkey = c.custkey
    and c.nationkey = n1.nationkey and n1.regionkey = r.regionkey and s.nationkey = n2.nationkey
    and r.name = 'AMERICA' and p.type = 'ECONOMY ANODIZED STEEL'
    and o.orderdate between date '1995-01-01' and date '1996-12-31') sales
group by orderyear order by orderyear

-- name: q9
select n.name, year(o.orderdate) as orderyear, sum(l.extendedprice * (1 - l.discount) - ps.supplycost * l.quantity)
from part p, lineitem l, supplier s, partsupp ps, orders o, nation n
where p.partkey = l.partkey and s.suppkey = l.suppkey and ps.suppkey = l.suppkey and ps.partkey = l.partkey
  and o.orderkey = l.orderkey and s.nationkey = n.nationkey and p.name like '%green%'
group by n.name, year(o.orderdate) order by n.name, orderyear desc

-- name: q10
select c.custkey, c.name, c.acctbal, n.name, c.address, c.phone, c.comment,
  sum(l.extendedprice * (1 - l.discount)) as revenue
from customer c, orders o, lineitem l, nation n
where c.custkey = o.custkey and l.orderkey = o.orderkey and c.nationkey = n.nationkey
  and o.orderdate >= date '1993-10-01' and o.orderdate < date '1994-01-01' and l.returnflag = 'R'
group by c.custkey, c.name, c.acctbal, n.name, c.address, c.phone, c.comment order by revenue desc limit 20

-- name: q11
with stock as (
  select ps.partkey, ps.supplycost * ps.availqty as worth from partsupp ps, supplier s, nation n
  where ps.suppkey = s.suppkey and s.nationkey = n.nationkey and n.name = 'GERMANY')
select partkey, sum(worth) as total
from stock
group by partkey having sum(worth) > (select sum(worth) * 0.0001 / $scale from stock) order by total desc

-- name: q12
select l.shipmode, sum(case when o.orderpriority in ('1-URGENT', '2-HIGH') then 1 else 0 end),
  sum(case when o.orderpriority not in ('1-URGENT', '2-HIGH') then 1 else 0 end)
from orders o, lineitem l
where o.orderkey = l.orderkey and l.shipmode in ('MAIL', 'SHIP')
  and l.commitdate < l.receiptdate and l.shipdate < l.commitdate
  and l.receiptdate >= date '1994-01-01' and l.receiptdate < date '1995-01-01'
group by l.shipmode order by l.shipmode

-- name: q13
select placed, count(*) as customers
from (
  select count(o.orderkey) as placed
  from customer c left join orders o on c.custkey = o.custkey and o.comment not like '%special%requests%'
  group by c.custkey) counts
group by placed order by customers desc, placed desc

-- name: q14
select 100 * sum(case when p.type like 'PROMO%' then l.extendedprice * (1 - l.discount) else 0 end)
  / sum(l.extendedprice * (1 - l.discount))
from lineitem l, part p
where l.partkey = p.partkey and l.shipdate >= date '1995-09-01' and l.shipdate < date '1995-10-01'

-- name: q15
with revenue as (
  -- Rounded, since two sums of the same doubles may differ in their last bits.
  select suppkey, round(sum(extendedprice * (1 - discount)), 4) as total from lineitem
  where shipdate >= date '1996-01-01' and shipdate < date '1996-04-01' group by suppkey)
select s.suppkey, s.name, s.address, s.phone, r.total
from supplier s, revenue r
where s.suppkey = r.suppkey and r.total = (select max(total) from revenue)
order by s.suppkey

-- name: q16
select p.brand, p.type, p.size, count(distinct ps.suppkey) as suppliers
from partsupp ps, part p
where p.partkey = ps.partkey and p.brand <> 'Brand#45' and p.type not like 'MEDIUM POLISHED%'
  and p.size in (49, 14, 23, 45, 19, 3, 36, 9)
  and ps.suppkey not in (select s.suppkey from supplier s where s.comment like '%Customer%Complaints%')
group by p.brand, p.type, p.size order by suppliers desc, p.brand, p.type, p.size

-- name: q17
select coalesce(sum(l.extendedprice), 0) / 7
from lineitem l, part p
where p.partkey = l.partkey and p.brand = 'Brand#23' and p.container = 'MED BOX'
  and l.quantity < (select 0.2 * avg(l2.quantity) from lineitem l2 where l2.partkey = p.partkey)

-- name: q18
select c.name, c.custkey, o.orderkey, o.orderdate, o.totalprice, sum(l.quantity)
from customer c, orders o, lineitem l
where c.custkey = o.custkey and o.orderkey = l.orderkey
  and o.orderkey in (select orderkey from lineitem group by orderkey having sum(quantity) > 300)
group by c.name, c.custkey, o.orderkey, o.orderdate, o.totalprice order by o.totalprice desc, o.orderdate limit 100

-- name: q19
select coalesce(sum(l.extendedprice * (1 - l.discount)), 0)
from lineitem l, part p
where p.partkey = l.partkey and l.shipmode in ('AIR', 'AIR REG') and l.shipinstruct = 'DELIVER IN PERSON'
  and (p.brand = 'Brand#12' and p.container in ('SM CASE', 'SM BOX', 'SM PACK', 'SM PKG')
      and l.quantity between 1 and 11 and p.size between 1 and 5
    or p.brand = 'Brand#23' and p.container in ('MED BAG', 'MED BOX', 'MED PKG', 'MED PACK')
      and l.quantity between 10 and 20 and p.size between 1 and 10
    or p.brand = 'Brand#34' and p.container in ('LG CASE', 'LG BOX', 'LG PACK', 'LG PKG')
      and l.quantity between 20 and 30 and p.size between 1 and 15)

-- name: q20
select s.name, s.address
from supplier s, nation n
where s.nationkey = n.nationkey and n.name = 'CANADA'
  and s.suppkey in (
    select ps.suppkey from partsupp ps
    where ps.partkey in (select p.partkey from part p where p.name like 'forest%')
      and ps.availqty > (
        select 0.5 * sum(l.quantity) from lineitem l
        where l.partkey = ps.partkey and l.suppkey = ps.suppkey
          and l.shipdate >= date '1994-01-01' and l.shipdate < date '1995-01-01'))
order by s.name

-- name: q21
select s.name, count(*) as waits
from supplier s, lineitem l, orders o, nation n
where s.suppkey = l.suppkey and o.orderkey = l.orderkey and s.nationkey = n.nationkey
  and n.name = 'SAUDI ARABIA' and o.orderstatus = 'F' and l.receiptdate > l.commitdate
  and exists (select * from lineitem l2 where l2.orderkey = l.orderkey and l2.suppkey <> l.suppkey)
  and not exists (
    select * from lineitem l3
    where l3.orderkey = l.orderkey and l3.suppkey <> l.suppkey and l3.receiptdate > l3.commitdate)
group by s.name order by waits desc, s.name limit 100

-- name: q22
select substring(c.phone, 1, 2) as code, count(*), sum(c.acctbal)
from customer c
where substring(c.phone, 1, 2) in ('13', '31', '23', '29', '30', '18', '17')
  and c.acctbal > (
    select avg(c2.acctbal) from customer c2
    where c2.acctbal > 0 and substring(c2.phone, 1, 2) in ('13', '31', '23', '29', '30', '18', '17'))
  and not exists (select * from orders o where o.custkey = c.custkey)
group by substring(c.phone, 1, 2) order by code

-- name: q18-orders
select o.custkey, o.orderkey, o.orderdate, o.totalprice, large.total
from orders o, (select orderkey, sum(quantity) as total from lineitem group by orderkey having sum(quantity) > 300) large
where o.orderkey = large.orderkey
order by o.totalprice desc, o.orderdate limit 100

-- name: brands
select p.brand, sum(l.extendedprice) from lineitem l, part p where l.partkey = p.partkey group by p.brand order by p.brand

-- name: pairs
select count(*), sum(total * total)
from (select sum(quantity) as total from lineitem group by suppkey, shipmode, shipinstruct) totals

-- name: csv
select orderpriority, sum(totalprice) from orders_csv group by orderpriority order by orderpriority

-- name: json
select orderpriority, sum(totalprice) from orders_json group by orderpriority order by orderpriority

-- name: rewrite
select * from orders order by custkey

-- name: countries
select country, sum(amount - coalesce(fee, 0))
from payments
where status = 'settled' and amount >= 100
group by country order by country nulls first

-- name: march
select cast(settled_at as date) as settled, count(*), sum(amount)
from payments
where created_at >= '2025-03-01 00:00:00+00:00' and created_at < '2025-04-01 00:00:00+00:00' and settled_at is not null
group by cast(settled_at as date) order by settled

-- name: pages
select page, sum(amount) as total from payments group by page order by total desc, page desc limit 100

-- name: categories
select m.category, p.currency, count(*), sum(p.amount)
from payments p, merchants m
where p.merchant_id = m.id and m.verified and p.note is null
group by m.category, p.currency order by m.category nulls first, p.currency
