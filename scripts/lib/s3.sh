# shellcheck shell=bash
# shellcheck disable=SC2154  # cache_dir, root and state come from scripts/services
# S3 for scripts/services, on loopback, with the key and the secret both "minioadmin". It is MinIO from conda-forge,
# and SeaweedFS in Docker, where MinIO has no images. OSMDEX_S3_SERVER=seaweedfs takes that from conda-forge too.

minio_version=2025.01.20.14.49.07
seaweedfs_version=4.18
owner=(AWS_ACCESS_KEY_ID=minioadmin AWS_SECRET_ACCESS_KEY=minioadmin)

service_port=${OSMDEX_S3_PORT:-9000}
server=${OSMDEX_S3_SERVER:-minio}
find_conda >/dev/null || server=seaweedfs
case $server in
    minio) service_version="(MinIO $minio_version)" ;;
    seaweedfs) service_version="(SeaweedFS $seaweedfs_version)" ;;
    *) die "OSMDEX_S3_SERVER must be minio or seaweedfs" ;;
esac
export service_port service_version service_port_variable=OSMDEX_S3_PORT service_scheme=http

service_ready() {
    local ask=(curl --silent --noproxy '*' --max-time 5) url=http://127.0.0.1:$service_port
    if [[ $server == minio ]]; then
        "${ask[@]}" --fail --output /dev/null "$url/minio/health/cluster"
    else
        [[ $("${ask[@]}" "$url/changesets/0.json") == *NoSuchKey* ]]
    fi
}

service_start_docker() {
    run_container 9000 --env "${owner[0]}" --env "${owner[1]}" --entrypoint sh \
        "chrislusf/seaweedfs:$seaweedfs_version" -c "$(<"$root/docker/seaweedfs.sh")" seaweedfs /data 0.0.0.0 9000
}

service_start_native() {
    mkdir -p "$state/work"
    if [[ $server == seaweedfs ]]; then
        local prefix=$cache_dir/envs/seaweedfs-$seaweedfs_version
        conda_install "$prefix" "seaweedfs=$seaweedfs_version"
        run_process env "${owner[@]}" "PATH=$prefix/bin:$PATH" \
            sh -c "$(<"$root/docker/seaweedfs.sh")" seaweedfs "$state/work/seaweedfs" 127.0.0.1 "$service_port"
    else
        local prefix=$cache_dir/envs/minio-$minio_version
        conda_install "$prefix" "minio-server=$minio_version"
        run_process env MINIO_BROWSER=off MINIO_UPDATE=off MINIO_ROOT_USER=minioadmin MINIO_ROOT_PASSWORD=minioadmin \
            "$prefix/bin/minio" server --address "127.0.0.1:$service_port" "$state/work/data"
    fi
}
