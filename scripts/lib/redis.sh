# shellcheck shell=bash
# shellcheck disable=SC2154  # state comes from scripts/services
# Redis for scripts/services: on loopback, with no password, and keeping nothing once it stops.

service_port=${OSMDEX_REDIS_PORT:-6379}
export service_port service_version=7.0 service_port_variable=OSMDEX_REDIS_PORT service_scheme=redis

service_ready() {
    local reply
    { echo PING >&3 && read -rt 5 reply <&3; } 2>/dev/null 3<>"/dev/tcp/127.0.0.1/$service_port" &&
        [[ $reply == +PONG* ]]
}

service_start_docker() {
    run_container 6379 "redis:$service_version" --save ''
}

service_start_native() {
    # Debian's redis-server package is only a link to this program, and a system service that would take the port.
    have redis-server || apt_install redis-tools
    mkdir -p "$state/work"
    ln -sf "$(command -v redis-server || command -v redis-check-rdb)" "$state/work/redis-server"
    run_process "$state/work/redis-server" --bind 127.0.0.1 --port "$service_port" --save ''
}
