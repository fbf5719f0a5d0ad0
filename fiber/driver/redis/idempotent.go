package redis

import (
	"slices"
	"strings"
)

var (
	reads = strings.Fields(`PING ECHO TIME INFO DBSIZE EXISTS TYPE TTL PTTL KEYS SCAN RANDOMKEY DUMP GET MGET GETRANGE STRLEN GETBIT BITCOUNT BITPOS
		HGET HMGET HGETALL HKEYS HVALS HLEN HEXISTS HSTRLEN HSCAN HRANDFIELD LINDEX LLEN LPOS LRANGE PFCOUNT XLEN XRANGE XREVRANGE XREAD
		SCARD SISMEMBER SMISMEMBER SMEMBERS SRANDMEMBER SSCAN SDIFF SINTER SINTERCARD SUNION GEODIST GEOHASH GEOPOS GEOSEARCH
		ZCARD ZCOUNT ZRANGE ZRANGEBYLEX ZRANGEBYSCORE ZREVRANGE ZREVRANGEBYSCORE ZRANK ZREVRANK ZSCORE ZMSCORE ZSCAN ZRANDMEMBER
		EVAL_RO EVALSHA_RO FCALL_RO SORT_RO BITFIELD_RO JSON.GET JSON.MGET FT.SEARCH VSIM`)
	// overwrites leave the same data however often they run, unless they have one of the conditions.
	overwrites = strings.Fields("SET SETEX PSETEX MSET HSET HMSET SADD ZADD PFADD DEL UNLINK HDEL SREM ZREM EXPIRE PEXPIRE EXPIREAT PEXPIREAT PERSIST")
	conditions = strings.Fields("NX XX GET INCR IFEQ IFNE IFDEQ IFDNE")
)

// isRepeatable reports whether the request, as it was last bound, may be sent again although it may have run.
func (r *request) isRepeatable() bool {
	if r.idempotent != nil {
		return *r.idempotent
	}
	hasRead := false
	for _, c := range r.commands {
		switch {
		case c.name == "MULTI" || c.name == "EXEC":
		case slices.Contains(reads, c.name):
			hasRead = true
		case hasRead, !slices.Contains(overwrites, c.name): // A second read would see what this write has left.
			return false
		case (c.name == "SET" || c.name == "ZADD") && slices.ContainsFunc(c.arguments, isCondition):
			return false
		}
	}
	return true
}

func isCondition(a *argument) bool {
	return slices.Contains(conditions, strings.ToUpper(string(a.text)))
}
