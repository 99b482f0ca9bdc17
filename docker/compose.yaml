# A local stack: a search server, an S3 server, and an osmdex that imports an extract and follows its feed. The servers
# have no security, so every port is on loopback. docs/operations.md has the variables.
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
    AWS_ENDPOINT_URL: http://s3:9000
    AWS_ACCESS_KEY_ID: &s3-key ${S3_KEY:-osmdex}
    AWS_SECRET_ACCESS_KEY: &s3-secret ${S3_SECRET:-osmdex-secret}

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

  s3:
    image: chrislusf/seaweedfs:4.18
    restart: unless-stopped
    entrypoint: [sh, /seaweedfs.sh, /data, 0.0.0.0, "9000"]
    environment:
      AWS_ACCESS_KEY_ID: *s3-key
      AWS_SECRET_ACCESS_KEY: *s3-secret
    ports: ["127.0.0.1:9000:9000"]
    volumes: ["s3:/data", "./seaweedfs.sh:/seaweedfs.sh:ro"]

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
      s3: {condition: service_started}

volumes:
  elasticsearch:
  opensearch:
  osmdex:
  s3:
