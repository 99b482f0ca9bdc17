# shellcheck shell=bash
# shellcheck disable=SC2154  # cache_dir and state come from scripts/services
# MinIO for scripts/services: S3 on loopback, with its stock key and secret, both "minioadmin".

service_port=${OSMDEX_MINIO_PORT:-9000}
service_version=2025.01.20.14.49.07
export service_port service_port_variable=OSMDEX_MINIO_PORT service_scheme=http

service_ready() {
    curl --silent --fail --noproxy '*' --max-time 5 --output /dev/null \
        "http://127.0.0.1:$service_port/minio/health/cluster"
}

service_start_docker() {
    local parts
    IFS=. read -ra parts <<<"$service_version"
    run_container 9000 --env MINIO_BROWSER=off --env MINIO_UPDATE=off \
        "minio/minio:$(printf 'RELEASE.%s-%s-%sT%s-%s-%sZ' "${parts[@]}")" server /data
}

service_start_native() {
    local prefix=$cache_dir/envs/minio-$service_version
    conda_install "$prefix" "minio-server=$service_version"
    mkdir -p "$state/work/data"
    run_process env MINIO_BROWSER=off MINIO_UPDATE=off MINIO_ROOT_USER=minioadmin MINIO_ROOT_PASSWORD=minioadmin \
        "$prefix/bin/minio" server --address "127.0.0.1:$service_port" "$state/work/data"
}
