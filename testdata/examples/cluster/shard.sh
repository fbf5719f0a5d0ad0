#!/bin/sh
# Runs one shard of a workload under a scheduler, which may start it late, or twice.
#   shard.sh I/N FOLDER WORKLOAD [ARGUMENT...]
# The shards meet in FOLDER, which they all reach and which is new for each run. Each leaves part-I.json there.
set -eu
shard=$1 index=${1%/*} count=${1#*/} folder=$2
shift 2
: "${SHARD_PATIENCE:=600}" # The seconds to wait for the other shards.
: "${SHARD_LEAD:=60}"      # The seconds from then to the start, in which 'once' phases run and NFS's caches expire.

# Only one mkdir of a name succeeds, whatever the machine.
mkdir -p "$folder"
mkdir "$folder/started-$index" || {
	echo "shard $shard stops: a second start would send its ops again" >&2
	exit 1
}

waited=0
until [ -e "$folder/start-at" ]; do
	if [ "$index" -eq 0 ] && [ "$(ls "$folder" | grep -c '^started-')" -eq "$count" ]; then
		echo $(($(date +%s) + SHARD_LEAD)) >"$folder/start-at.new"
		mv "$folder/start-at.new" "$folder/start-at"
	elif [ "$waited" -lt "$SHARD_PATIENCE" ]; then
		sleep 1
		waited=$((waited + 1))
	else
		rmdir "$folder/started-$index"
		echo "shard $shard sent nothing: not all $count shards were running within $SHARD_PATIENCE seconds" >&2
		exit 1
	fi
done
exec pdrun run "$@" --shard "$shard" --start-at "$(cat "$folder/start-at")" --report "$folder/part-$index.json"
