-- Sends again orders that MySQL does not have. One that a rebuilt Redis has forgotten takes its units anew.
-- ARGV: 1 to take units for a forgotten order and 0 to skip it, then records.
-- Returns per order 1 if it is on its way, or 0 if it holds nothing.
local offer, results = offer_at(1), {}
if not offer.ready then error({ err = 'LOADING the offer is not loaded' }) end
for at = 2, #ARGV do
  local order = parse_order(ARGV[at])
  local holder = call('HGET', offer.holders, order.shopper)
  local holds = holder and parse_order(holder).serial == order.serial
  if holds then
    send('order', offer, holder)
  elseif ARGV[1] == '1' and not holder and tonumber(call('HGET', offer.key, 'available:' .. order.item)) >= order.quantity then
    hold(offer, order, ARGV[at])
    holds = true
  end
  results[at - 1] = holds and 1 or 0
end
flush()
return results
