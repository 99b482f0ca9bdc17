#!/bin/sh
# Runs SeaweedFS as an S3 server, with a bucket "changesets" that anyone may read, as OSMCha's page needs.
# Usage: seaweedfs.sh DATA_FOLDER ADDRESS PORT, with the owner's key in AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY.
set -eu
data=$1 address=$2 port=$3

mkdir -p "$data"
cat >"$data/identities.json" <<END
{"identities": [
  {"name": "owner", "actions": ["Admin", "Read", "Write", "List", "Tagging"],
   "credentials": [{"accessKey": "$AWS_ACCESS_KEY_ID", "secretKey": "$AWS_SECRET_ACCESS_KEY"}]},
  {"name": "anonymous", "actions": ["Read:changesets"]}]}
END

# Only the S3 port asks for a key, so the others stay on loopback. Each bucket takes several volumes.
(echo 's3.bucket.create -name changesets' | weed shell -master="127.0.0.1:$((port + 1))") &
exec weed server -dir="$data" -ip=127.0.0.1 -master.port=$((port + 1)) -volume.port=$((port + 2)) \
    -filer.port=$((port + 3)) -master.volumeSizeLimitMB=1024 -volume.max=1000 -volume.preStopSeconds=0 \
    -s3 -s3.ip.bind="$address" -s3.port="$port" -s3.port.iceberg=0 -s3.config="$data/identities.json"
