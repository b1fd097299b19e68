-- Any command that only reads.  KEYS: its key.  ARGV: its name, then its other arguments.
return redis.call(ARGV[1], KEYS[1], unpack(ARGV, 2))
