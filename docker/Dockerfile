FROM debian:12-slim AS build
WORKDIR /src
COPY scripts scripts
COPY packaging/library-packages.txt packaging/
RUN scripts/setup
COPY . .
RUN scripts/package

FROM debian:12-slim
RUN --mount=from=build,source=/src/build,target=/packages \
    apt-get update \
    && apt-get install --yes --no-install-recommends /packages/osmdex_*.deb \
    && rm -rf /var/lib/apt/lists/*
USER osmdex
WORKDIR /var/lib/osmdex
VOLUME /var/lib/osmdex
ENTRYPOINT ["osmdex"]
CMD ["--help"]
