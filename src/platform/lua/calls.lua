-- Ends every script, whose own files have become the function `script`. Runs it for each call and lists the results.
-- ARGV: per call: how many keys and arguments it has, and those arguments.
-- KEYS: each call's in turn. One left over is a fence: a write that gives `WAIT` something to wait for.
local function part(list, skipped, count)
  -- `unpack` is much the quicker, but Lua's stack holds only 8,000.
  local first = count < 4000 and count or 4000
  local values = { unpack(list, skipped + 1, skipped + first) }
  for index = first + 1, count do values[index] = list[skipped + index] end
  return values
end

local results, key, at = {}, 0, 1
while ARGV[at] do
  local keys, arguments = part(KEYS, key, tonumber(ARGV[at])), part(ARGV, at + 1, tonumber(ARGV[at + 1]))
  key, at = key + #keys, at + 2 + #arguments
  -- A nil would end the list.
  results[#results + 1] = script(keys, arguments) or false
end
if KEYS[key + 1] then
  redis.set_repl(redis.REPL_ALL)
  redis.call('INCR', KEYS[key + 1])
end
return results
