# A local stack: a search server, MinIO, and an osmdex that imports an extract and follows its feed. The servers have
# no security, so every port is on loopback. docs/operations.md has the variables.
name: osmdex

x-search: &search
  restart: unless-stopped
  ports: ["127.0.0.1:9200:9200"]
  networks:
    default:
      aliases: [search]
  healthcheck:
    test: [CMD, curl, --silent, --fail, "http://localhost:9200/_cluster/health?wait_for_status=yellow&timeout=1s"]
    interval: 5s
    retries: 60

x-osmdex: &osmdex
  build: {context: .., dockerfile: docker/Dockerfile}
  volumes: ["osmdex:/var/lib/osmdex"]
  environment:
    OSMDEX_URL: http://search:9200
    OSMDEX_STORE: store
    # These are passed on only where they are set.
    OSMDEX_SOURCE:
    OSMDEX_REGION:
    OSMDEX_CHANGESETS:
    OSMDEX_OSM_API:
    AWS_ENDPOINT_URL: http://minio:9000
    AWS_ACCESS_KEY_ID: &minio-user ${MINIO_ROOT_USER:-minioadmin}
    AWS_SECRET_ACCESS_KEY: &minio-password ${MINIO_ROOT_PASSWORD:-minioadmin}

services:
  opensearch:
    <<: *search
    profiles: [opensearch]
    image: opensearchproject/opensearch:3.5.0
    environment:
      discovery.type: single-node
      DISABLE_SECURITY_PLUGIN: "true"
      DISABLE_INSTALL_DEMO_CONFIG: "true"
      OPENSEARCH_JAVA_OPTS: -Xms2g -Xmx2g
    volumes: ["opensearch:/usr/share/opensearch/data"]

  elasticsearch:
    <<: *search
    profiles: [elasticsearch]
    image: docker.elastic.co/elasticsearch/elasticsearch:9.1.0
    environment:
      discovery.type: single-node
      xpack.security.enabled: "false"
      ES_JAVA_OPTS: -Xms2g -Xmx2g
    volumes: ["elasticsearch:/usr/share/elasticsearch/data"]

  minio:
    image: quay.io/minio/minio:RELEASE.2025-04-22T22-12-26Z
    restart: unless-stopped
    # A folder at the top is a bucket.
    entrypoint: [sh, -c, "mkdir -p /data/changesets && exec minio server /data"]
    environment:
      MINIO_ROOT_USER: *minio-user
      MINIO_ROOT_PASSWORD: *minio-password
    ports: ["127.0.0.1:9000:9000"]
    volumes: ["minio:/data"]

  import:
    <<: *osmdex
    # Only the first time; the manifest is the last thing that an import writes.
    entrypoint: [sh, -c, 'test -e store/osmdex-store.json || exec osmdex import --replace "$$0"']
    command: ["${OSMDEX_EXTRACT:-https://download.geofabrik.de/europe/monaco-latest.osm.pbf}"]
    depends_on:
      opensearch: {condition: service_healthy, required: false}
      elasticsearch: {condition: service_healthy, required: false}

  follow:
    <<: *osmdex
    restart: unless-stopped
    command: [update, --follow, --listen, "0.0.0.0:9464"]
    ports: ["127.0.0.1:9464:9464"]
    depends_on:
      import: {condition: service_completed_successfully}
      minio: {condition: service_started}

volumes:
  elasticsearch:
  minio:
  opensearch:
  osmdex:
