# shellcheck shell=bash
# shellcheck disable=SC2154  # cache_dir and state come from scripts/services
# OpenSearch for scripts/services: one node on loopback, without the security plugin.

service_port=${OSMDEX_OPENSEARCH_PORT:-9200}
service_version=${OSMDEX_OPENSEARCH_VERSION:-3.5.0}
[[ $service_version =~ ^[0-9]+(\.[0-9]+){1,2}$ ]] || die "OSMDEX_OPENSEARCH_VERSION must look like 3.5.0 or 2.19"
export service_port service_port_variable=OSMDEX_OPENSEARCH_PORT service_scheme=http

heap=${OSMDEX_OPENSEARCH_HEAP:-2g}
settings=(
    cluster.name=osmdex-local
    discovery.type=single-node
    # The watermarks are percentages, so they block writes on a large disk that has plenty of room left.
    cluster.routing.allocation.disk.threshold_enabled=false
)

service_ready() {
    curl --silent --fail --noproxy '*' --max-time 5 --output /dev/null \
        "http://127.0.0.1:$service_port/_cluster/health?wait_for_status=yellow&timeout=1s"
}

service_start_docker() {
    local setting options=() tag=$service_version
    # conda-forge takes a version's prefix, but images have no such tags.
    [[ $tag == *.*.* ]] || tag+=.0
    for setting in "${settings[@]}"; do options+=(--env "$setting"); done
    run_container 9200 "${options[@]}" \
        --env DISABLE_SECURITY_PLUGIN=true --env DISABLE_INSTALL_DEMO_CONFIG=true \
        --env "OPENSEARCH_JAVA_OPTS=-Xms$heap -Xmx$heap" "opensearchproject/opensearch:$tag"
}

service_start_native() {
    local prefix=$cache_dir/envs/opensearch-$service_version specs=("opensearch=$service_version")
    # 2.x needs the security manager, which Java 24 removed.
    if [[ $service_version == 2.* ]]; then specs+=(openjdk=21); fi
    conda_install "$prefix" "${specs[@]}"

    local home=$prefix/libexec/opensearch work=$state/work
    mkdir -p "$home/plugins" "$home/extensions" "$work"/{config,data,logs,tmp}
    cp "$home/config/log4j2.properties" "$work/config/"
    # The stock paths are relative to the installation, which the server may not write to.
    grep -Ev 'gc\.log|HeapDump|ErrorFile|^-Xm[sx]' "$home/config/jvm.options" >"$work/config/jvm.options"
    printf '%s\n' "-Xms$heap" "-Xmx$heap" "-XX:ErrorFile=$work/logs/hs_err_pid%p.log" >>"$work/config/jvm.options"
    printf '%s\n' "${settings[@]}" network.host=127.0.0.1 "http.port=$service_port" transport.port=0 \
        "path.data=$work/data/$service_version" "path.logs=$work/logs" |
        sed 's/=/: /' >"$work/config/opensearch.yml"

    run_process env "OPENSEARCH_JAVA_HOME=$prefix/lib/jvm" "OPENSEARCH_PATH_CONF=$work/config" \
        "OPENSEARCH_TMPDIR=$work/tmp" "$home/bin/opensearch"
}
