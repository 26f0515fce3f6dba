-- KEYS: the counters, then the receipt if any.
-- ARGV: each counter's max, amount and lifetime, then the receipt's lifetime.
-- Returns {0, 0}, or the position of the first charge that does not fit and its count.
local count = (#ARGV - 1) / 3
local receipt = KEYS[count + 1]
if receipt and redis.call('EXISTS', receipt) == 1 then return {0, 0} end

local totals = {}
for i = 1, count do
  local used = totals[KEYS[i]] or tonumber(redis.call('GET', KEYS[i]) or 0)
  totals[KEYS[i]] = used + ARGV[3 * i - 1]
  if totals[KEYS[i]] > tonumber(ARGV[3 * i - 2]) then return {i, used} end
end

for i = 1, count do
  redis.call('INCRBY', KEYS[i], ARGV[3 * i - 1])
  redis.call('EXPIRE', KEYS[i], ARGV[3 * i])
end
if receipt then redis.call('SET', receipt, 1, 'EX', ARGV[#ARGV]) end
return {0, 0}
